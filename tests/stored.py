"""Output folders made through the store alone, with no recognizer."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import pyarrow.parquet as pq

from digitize import script
from digitize.ingest.names import sha256_of
from digitize.page import Box, Char, Line, Page, Word, regions_around
from digitize.store import index
from digitize.store.database import connect
from digitize.store.placing import place
from digitize.store.results import Results
from digitize.store.tables import Origin
from digitize.store.writing import writing


def page_of(source, text, number=1, confidence=1.0):
    """A ^ raises the character after it. A line with tabs is a row of cells."""

    def word(text, x, y, cell):
        plain, *raised = text.split("^")
        flagged = [(c, False) for c in script.clusters(plain)]
        flagged += [(c, n == 0) for part in raised for n, c in enumerate(script.clusters(part))]
        box = Box(10 * x, 10 * y, 10 * x + 9, 10 * y + 9)
        return Word(tuple(Char(c, 1, box, raised=up) for c, up in flagged), confidence, *cell)

    def line(text, y):
        cells = [(n, word) for n, cell in enumerate(text.split("\t"), 1) for word in cell.split()]
        return Line(
            tuple(word(w, x, y, (y + 1, n) * ("\t" in text)) for x, (n, w) in enumerate(cells))
        )

    lines = tuple(line(text, y) for y, text in enumerate(text.splitlines()))
    return Page(source, number, "ok", lines, regions=regions_around(lines))


def origin_of(source, recognizer="first"):
    return Origin(source, "/", "0" * 64, recognizer, recognizer)


def store(out, source, *pages):
    """Results with these pages or texts, in the place of any that are there."""
    results = Results(out, source)
    pages = [page_of(source, p, n) if isinstance(p, str) else p for n, p in enumerate(pages, 1)]
    results.commit(
        [results.put(p, origin_of(source), again=bool(results.row(p.number))).row for p in pages]
    )
    return results


def scan(path, text):
    """A file that `take_in` reads as its own text, with a form feed between pages."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def take_in(scans, out):
    """What a run asks of the store. Returns the sources that had to be read."""
    read = []
    with writing(out):
        index.refresh(out)
        for path in sorted(path for path in scans.rglob("*") if path.is_file()):
            name, texts = path.relative_to(scans).as_posix(), path.read_text("utf-8").split("\f")
            named = replace(origin_of(name), root=str(scans), sha256=sha256_of(path))
            origin, results, *_ = place(out, named)
            if not results.resume(origin.sha256, len(texts)):
                pages = [page_of(origin.source, text, n) for n, text in enumerate(texts, 1)]
                results.commit([results.put(page, origin).row for page in pages])
                read.append(origin.source)
    return read


def contents(base):
    """Each source's text, once its rows, words and text files are seen to agree."""
    found, expected = {}, set()
    for path in (base / "pages").rglob("pages.parquet"):
        stored = path.parent.relative_to(base / "pages")
        rows = [row for row in pq.ParquetFile(path).read().to_pylist() if row["status"] != "failed"]
        for row in rows:
            text = base / "text" / stored / f"{row['page']:04}.txt"
            words = base / "words" / stored / f"{row['page']:04}.parquet"
            table = pq.ParquetFile(words).read()
            assert text.read_text("utf-8") == row["text"]
            assert table["text"].to_pylist() == row["text"].split()
            assert set(table["source"].to_pylist()) <= {row["source"]}
            expected |= {text, words}
        if rows:
            assert rows[0]["source"] not in found
            found[rows[0]["source"]] = "\f".join(row["text"].strip() for row in rows)
    assert {p for tree in ("text", "words") for p in (base / tree).rglob("0*.*")} - {
        p for p in base.rglob("*") if p.is_dir()
    } == expected
    return found


def answer(out, sql):
    with connect(out, sql) as db:
        return db.execute(sql).fetchall()


@contextmanager
def kills(out):
    """Yields a list that fills with copies of OUT: one as a kill would leave it at each step."""
    copies, rename, unlink = [], os.replace, os.unlink

    def first_copying(step):
        def stepping(*arguments, **options):
            copy = out.with_name(f"killed-{len(copies)}")
            copies.append(
                shutil.copytree(out, copy, ignore=shutil.ignore_patterns("lock", "locks"))
            )
            return step(*arguments, **options)

        return stepping

    with patch("os.replace", first_copying(rename)), patch("os.unlink", first_copying(unlink)):
        yield copies
