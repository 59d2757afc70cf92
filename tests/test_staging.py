"""Writing a document's pages beside readers, a proofreader, and kills."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import ROOT
from stored import contents, kills, origin_of, page_of, store

from digitize.errors import DigitizeError
from digitize.store.folder import is_locked, locked
from digitize.store.results import Results, documents
from digitize.store.tables import failed_row
from digitize.store.writing import writing

SECOND = origin_of("a", "second")


def saying(text):
    return lambda page: page_of(page.source, text, page.number)


def test_a_stored_page_comes_back_whole(out):
    page = replace(page_of("a", "क^१ दो\nनाम\tराम"), language="hi", unread=0.25, width=9, dpi=72.0)
    results = store(out, "a", page)
    assert results.page(results.row(1)) == page
    assert results.row(1).raised == (1,)
    assert results.rows()[0].read_at == pq.read_table(results.pages_path)["read_at"][0].as_py()


def test_a_second_reading_never_lies_under_the_first_ones_row(out):
    results = store(out, "a", "एक", "दो")
    with kills(out) as killed:
        rows = [results.put(page_of("a", "नया", n), SECOND, again=True).row for n in (1, 2)]
        assert contents(out) == {"a": "एक\fदो"}
        results.commit(rows)
    assert contents(out) == {"a": "नया\fनया"}
    assert len(killed) > 6
    for copy in killed:
        with writing(copy):
            contents(copy)
        for row in Results(copy, "a").rows():
            assert (row.recognizer == "second") == (row.text == "नया\n")
        assert not list(copy.glob("state/pending/*"))
        assert not (copy / "replaced").exists()


def test_a_failure_never_replaces_a_good_row(out):
    results = Results(out, "a")
    results.commit([failed_row(SECOND, None, "bad")])
    store(out, "a", "एक")
    results.commit([failed_row(SECOND, n, "bad") for n in (None, 1, 2)])
    assert [(row.page, row.status) for row in results.rows()] == [(1, "ok"), (2, "failed")]


def test_a_correction_during_a_run_is_kept(out):
    results, corrections = store(out, "a", "एक", "दो", "तीन"), {}

    def correct(number):
        corrections[number] = saying("सही")
        results.revise([number], corrections[number])

    def amend(page):
        amended = corrections.get(page.number, lambda page: page)(page)
        if page.number == 2 and 2 not in corrections:  # Just too late for this reading.
            correct(2)
        return amended

    rows = [results.put(page_of("a", "नया", n), SECOND, 0, True, amend).row for n in (1, 2, 3)]
    correct(1)
    results.commit(rows)
    assert contents(out) == {"a": "सही\fसही\fनया"}
    assert {row.recognizer for row in results.rows()} == {"second"}
    assert results.revise([3, 4], saying("गलत"), sha256="1" * 64) == {}


def test_writers_at_once_lose_nothing(out):
    store(out, "a", "0")

    def count(page):
        return page_of("a", str(int(page.text) + 1))

    def write(number):
        results = Results(out, "a")
        results.revise([1], count)
        results.commit([results.put(page_of("a", "क", number), SECOND).row])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(2, 14)))
    assert contents(out) == {"a": "12" + "\fक" * 12}


def test_an_edited_text_is_set_aside(out):
    results = store(out, "a", "एक", "दो")
    results.text_path(2).write_text("मेरा", "utf-8")
    rows = [results.put(page_of("a", "नया", n), SECOND, again=True).row for n in (1, 2)]
    assert results.commit(rows) == [2]
    assert [p.read_text("utf-8") for p in out.glob("replaced/*/edited/a/*")] == ["मेरा"]


def test_a_reader_that_has_the_old_footer_still_gets_the_old_rows(out):
    rng, results = random.Random(0), store(out, "a", "एक")
    for _ in range(12):
        paths = results.pages_path, results.words_path(1)
        before = [(pq.read_metadata(path), pq.ParquetFile(path).read()) for path in paths]
        lazy = pl.scan_parquet(out / "pages/**/*.parquet")
        lazy.collect_schema()
        text = " ".join(str(rng.random()) for _ in range(rng.choice([1, 30, 300])))
        results.revise([1], saying(text))
        for path, (footer, table) in zip(paths, before, strict=True):
            assert pq.ParquetFile(path, metadata=footer).read() == table
        assert lazy.collect()["text"][0] in (before[0][1]["text"][0].as_py(), text + "\n")
        assert pl.read_parquet(out / "words/**/*.parquet")["text"].to_list() == text.split()
    assert pd.read_parquet(out / "pages")["text"][0] == text + "\n"
    assert duckdb.sql(f"select text from '{out}/pages/**/*.parquet'").fetchall() == [(text + "\n",)]
    assert results.pages_path.stat().st_size < 40_000


@pytest.mark.parametrize("tree", ["text", "words"])
@pytest.mark.parametrize("harm", ["empty", "halved", "zeroed", "removed"])
def test_a_damaged_file_is_noticed(out, tree, harm):
    results = store(out, "a", " ".join(map(str, range(500))))
    (path,), row, stamp = results.files(tree), results.row(1), results.stamp()
    assert results.is_whole(row)
    data = path.read_bytes()
    path.unlink()
    if harm != "removed":
        zeroed = data[:500] + bytes(512) + data[1012:] + b"\0" * (tree == "text")
        path.write_bytes({"empty": b"", "halved": data[: len(data) // 2], "zeroed": zeroed}[harm])
    assert not results.is_whole(row)
    assert harm == "zeroed" or results.stamp() != stamp


@pytest.mark.parametrize("edited", ["एक दो\n", "एक दो\nतीन", "और कुछ\n"])
def test_an_edit_is_not_damage(out, edited):
    results = store(out, "a", "एक दो\nतीन")
    results.text_path(1).write_bytes(edited.encode())
    assert results.is_whole(results.row(1))


def test_damaged_rows_are_named(out):
    store(out, "a", "एक").pages_path.write_bytes(b"PAR1")
    pq.write_table(pa.table({"other": [1]}), store(out, "b", "दो").pages_path)
    store(out, "c", "तीन")
    problems = []
    assert [results.source for results, _ in documents(out, problems.append)] == ["c"]
    assert ["is damaged" in problem for problem in problems] == [True, True]


def test_one_run_at_a_time(out):
    with locked(out):
        assert is_locked(out)
        with pytest.raises(DigitizeError, match=r"another run .*\(process \d+"), locked(out):
            pass
    assert not is_locked(out)


def test_the_store_never_loads_pandas(out):
    program = """if True:
        import pathlib, sys
        from stored import answer, store
        for text in ("a", "b"):
            store(out := pathlib.Path(sys.argv[1]), "a", text), store(out, text + "2", text)
            assert answer(out, "select count(*) from words, fields")
        assert "pandas" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program, out], check=True, cwd=ROOT / "tests")


def test_no_temporary_file_ever_lies_among_the_results(out):
    store(out, "a", "एक")
    with kills(out) as killed:
        store(out, "a", "दो"), store(out, "b", "तीन")
    for copy in killed:
        assert len(pl.read_parquet(copy / "pages")) == 1
        assert len(pl.read_parquet(copy / "words")) in (1, 2)
        assert not list((copy / "text").rglob(".*"))


def test_a_complete_document_has_its_pages_linked(out):
    results = store(out, "a", "वाक्य यहाँ से चलता", "हुआ यहाँ पहुँचा।")
    assert not results.row(2).regions[0].continues
    results.commit([], link=True)
    assert results.row(2).regions[0].continues
    stamp = results.stamp()
    results.commit([], link=True)
    assert results.stamp() == stamp
