"""A folder that commit d8bf41a made: see fixtures/make_format_1.py."""

import json
import tarfile
from dataclasses import replace

import polars as pl
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, cli, run
from stored import answer, contents, kills

from digitize.errors import DigitizeError
from digitize.page.table import WORDS
from digitize.store.results import Results
from digitize.store.search import search
from digitize.store.tables import PAGES
from digitize.store.writing import prepare, writing

CURRENT = {
    "book.pdf": "नगर का पुस्तकालय\nसुबह खुलता है\fयमुना के किनारे\nएक गाँव बसा है\f",
    "letters/_reused.png": "दूसरा पत्र मिला है\nसमाचार सब ठीक है",
    "removed.png": "बाजार आज बंद है\nसब लोग घर पर हैं",
}
REPLACED = {"letters/_reused.png": "पुराना पत्र आया था\nकल उत्तर देना है"}
CORRECTED = "select distinct text from lines where corrected order by text"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ROOT / "tests/fixtures/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "out"


def stored_files(out):
    files = (path for path in out.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in files if p.relative_to(out).parts[0] != "state"}


def views(out):
    names = ("pages", "regions", "words", "chars")
    return [answer(out, f"from {name} order by all") for name in names]


def assert_is_migrated(out):
    (replaced,) = (path.parent for path in out.glob("replaced/*/pages"))
    for base in (out, replaced):
        for tree, schema in (("pages", PAGES), ("words", WORDS)):
            for path in (base / tree).rglob("*.parquet"):
                assert pq.read_schema(path) == schema
                assert pq.read_schema(path).metadata[b"digitize.format"] == b"2"
    assert contents(replaced) == REPLACED


def test_readers_leave_it_as_it_is_and_see_what_migration_gives(old):
    before = stored_files(old)
    hits = [(hit.source, hit.replaced) for hit in search(old, "पत्र")]
    assert hits == [("letters/_reused.png", False), ("letters/_reused.png", True)]
    seen = views(old)
    assert answer(old, "select distinct role from regions") == [("paragraph",)]
    assert answer(old, "select distinct corrected, origin from words order by all") == [
        (False, "ocr"),
        (True, "person"),
    ]
    assert stored_files(old) == before

    prepare(old)
    assert_is_migrated(old)
    assert views(old) == seen
    assert len(pl.read_parquet(old / "words/**/*.parquet")) == 30


def test_everything_is_there_after_search_export_and_run(old):
    kept = {p: data for p, data in stored_files(old).items() if p.parent == old / "scans"}
    assert cli("search", old, "यमुना").stdout == "book.pdf\t2\t«यमुना» के किनारे\n"

    cli("export", old, "--formats", "pdf,alto", "--workers", 1)
    assert_is_migrated(old)
    assert contents(old) == CURRENT
    assert (old / "pdf/removed.png.pdf").stat().st_size
    assert "यमुना" in (old / "alto/book.pdf/0002.xml").read_text("utf-8")

    summary = run(old.with_name("scans"), old)
    assert [failure.source for failure in summary.failures] == ["broken.png"]
    assert not summary.replaced
    assert_is_migrated(old)
    assert contents(old).keys() == CURRENT.keys()
    assert contents(old)["removed.png"] == CURRENT["removed.png"]
    assert answer(old, CORRECTED) == [("पुराना पत्र आया था",), ("यमुना के किनारे",)]
    assert "यमुना के किनारे" in (old / "txt/book.pdf.txt").read_text("utf-8")
    assert len(kept) == 4
    assert {path: path.read_bytes() for path in kept} == kept
    sources = json.loads(cli("query", old, "select distinct source from pages", "--json").stdout)
    assert {row["source"] for row in sources} == {*CURRENT, "broken.png"}


def test_a_kill_at_any_step_only_postpones_it(old):
    with kills(old) as killed:
        prepare(old)
    expected = views(old)
    assert len(killed) > 11
    for out in killed[:13:3]:
        assert views(out) == expected
    for out in killed:
        with writing(out):
            assert_is_migrated(out)
        assert contents(out) == CURRENT


def test_a_damaged_file_does_not_stop_it(old):
    (old / "words/book.pdf/0001.parquet").write_bytes(b"PAR1")
    prepare(old)
    assert pq.read_schema(old / "words/book.pdf/0002.parquet") == WORDS


def test_a_newer_folder_is_refused(old):
    (old / "state/format").write_text("3")
    with pytest.raises(DigitizeError, match="newer release"):
        prepare(old)


def test_an_old_document_in_a_new_folder_can_be_changed(old):
    (old / "state/format").write_text("2")
    Results(old, "book.pdf").revise([1], lambda page: replace(page, lines=page.lines[:1]))
    assert contents(old)["book.pdf"] == CURRENT["book.pdf"].replace("\nसुबह खुलता है", "")
