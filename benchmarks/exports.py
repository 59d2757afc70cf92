"""What each export adds to a run, and how its memory grows with a book."""

import os
import shutil
import time
import tracemalloc
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import img2pdf
from measure import dev_pages, heading, row

from digitize.batch.planning import plan
from digitize.batch.reading import read_batch
from digitize.batch.request import Request
from digitize.batch.run import Run
from digitize.errors import UnreadableError
from digitize.export.exports import export_document
from digitize.settings import FORMATS, IMAGES, USUAL_FORMATS
from digitize.store.results import Results, documents

#: Each export is timed this many times, and the least is taken.
REPEATS = 2
BOOK_LENGTHS = (100, 400)


def exports(data: Path, scratch: Path) -> None:
    """Only the work on pages counts as the run's: its start-up would flatter the exports."""
    pages = dev_pages(data)
    for name in ("files", "book"):
        (scratch / name).mkdir()
    for number, page in enumerate(pages):
        shutil.copy(page, scratch / "files" / f"{number:03}{page.suffix}")
    jpegs = [page.read_bytes() for page in pages if page.suffix == ".jpeg"]
    (scratch / "book/book.pdf").write_bytes(img2pdf.convert(jpegs))
    (scratch / "tiny.pbm").write_bytes(b"P1 1 1 0")
    starting = _run(scratch / "tiny.pbm", scratch / "tiny.out")
    choices = [*((kind,) for kind in FORMATS), USUAL_FORMATS]
    heading("Scans", "Pages", "Reading, CPU ms a page", *(f"`{','.join(c)}`" for c in choices))
    for name, scans in {
        "A file a page": scratch / "files",
        "One PDF of JPEGs": scratch / "book",
        "Mixed files": data / "printed/unlabelled",
    }.items():
        out = scratch / f"{scans.name}.out"
        reading = _run(scans, out) - starting
        stored = list(documents(out))
        count = sum(len(rows) for _, rows in stored)
        costs = [_exporting([results for results, _ in stored], kinds) for kinds in choices]
        row(name, count, round(1000 * reading / count), *(f"{c / reading:.1%}" for c in costs))
    _memory(Results(scratch / "book.out", "book.pdf"))


def _run(scans: Path, out: Path) -> float:
    """Its CPU seconds, with those of its worker."""
    before = sum(os.times()[:4])
    with Run(Request(scans, out, workers=1).checked()) as run, run.step():
        for batch in plan(run):
            read_batch(run, batch)
    return sum(os.times()[:4]) - before


def _exporting(all_results: list[Results], kinds: tuple[str, ...]) -> float:
    costs = []
    for _ in range(REPEATS):
        for tree in (*kinds, IMAGES):
            shutil.rmtree(all_results[0].out / tree, ignore_errors=True)
        start = time.process_time()
        for results in all_results:
            export_document(results, kinds)
        costs.append(time.process_time() - start)
    return min(costs)


def _memory(results: Results) -> None:
    """The book's pages over and over. The scan is put away, since it has only the first of them."""
    rows, kinds = results.rows(), ("md", "epub", "xlsx", "alto")
    heading("Pages", *(f"`{kind}`, peak MB in Python" for kind in kinds))
    for length in BOOK_LENGTHS:
        long = [replace(rows[n % len(rows)], page=n + 1, root="") for n in range(length)]
        for n in range(len(rows), length):
            if rows[n % len(rows)].status == "ok":
                shutil.copy(results.words_path(n % len(rows) + 1), results.words_path(n + 1))
        results.commit(long)
        peaks = []
        for kind in kinds:
            tracemalloc.start()
            with suppress(UnreadableError):  # An EPUB says that it lacks its pictures.
                export_document(results, (kind,))
            peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
            tracemalloc.stop()
        row(length, *peaks)
