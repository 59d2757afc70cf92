"""`query`, and the index and compacted copies that it rests on."""

import csv
import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from helpers import cli
from stored import answer, contents, origin_of, page_of, store

from digitize.cli.querying import _on_every_core
from digitize.errors import DigitizeError
from digitize.page import Box, Region
from digitize.store import catalogue, compact, index, survey
from digitize.store.database import connect
from digitize.store.search import search
from digitize.store.tables import failed_row


def test_the_views_agree_with_each_other(out):
    page = page_of("a", "एक दो^१\nनाम\t\tराम लाल")
    note = Region(2, "picture", Box(1, 2, 3, 4), None, True)
    store(out, "a", replace(page, regions=(replace(page.regions[0], language="hi"), note)))
    assert answer(out, "select string_agg(text || chr(10), '' order by line) from lines") == [
        (page.text,)
    ]
    chars = "select string_agg(text, '' order by line, word, char) from chars"
    assert answer(out, chars) == [("".join(page.text.split()),)]
    assert answer(out, f"{chars} where raised") == [("१",)]
    assert answer(out, "select * exclude (sha256) from regions order by region") == [
        ("a", 1, 1, "paragraph", "hi", 0, 0, 29, 19, False, False),
        ("a", 1, 2, "picture", None, 1, 2, 3, 4, True, False),
    ]
    assert len(answer(out, "show tables")) == 6


def test_a_form_has_fields_which_follow_corrections(out):
    def form(text):
        page = page_of("form", text, confidence=0.5)
        return replace(page, regions=(replace(page.regions[0], role="list"),))

    store(out, "table", "नाम\tसीता")
    assert answer(out, "select label from fields") == []
    results = store(out, "form", form("नाम :\tराम लाल\n\t४२"))
    sql = "select source, label, value, confidence, label_left, value_right from fields"
    assert answer(out, f"{sql} order by field") == [
        ("form", "नाम", "राम लाल", 0.5, 0, 39),
        ("form", "", "४२", 0.5, None, 9),
    ]
    results.revise([1], lambda _: form("नाम\tश्याम"))
    assert answer(out, "select value from fields") == [("श्याम",)]


def test_query_prints_tables_csv_and_json(tmp_path):
    store(out := tmp_path / "o[1]'ut*", "=cmd|' calc'!A0.png", "-१२ [red]@x\x1b[2J")
    sql = "select source, text, -1 as n, read_at, 2 as n, 3 as n_1 from pages"
    assert "[red]@x\\x1b[2J" in cli("query", out, sql).stdout
    _, row = csv.reader(cli("query", out, sql, "--csv").stdout.splitlines(keepends=True))
    assert [cell[:2] for cell in row[:3]] == ["'=", "'-", "-1"]
    (record,) = json.loads(cli("query", out, sql, "--json").stdout)
    assert record["source"].startswith("=cmd")
    assert [record[name] for name in ("n", "n_2", "n_1")] == [-1, 2, 3]
    assert json.loads(cli("query", out, "from words where false", "--json").stdout) == []
    assert "nonesuch" in cli("query", out, "select nonesuch from words", status=2).stderr
    assert "holds no results" in cli("query", tmp_path, "select 1", status=2).stderr


@pytest.mark.parametrize("name", ["a\\b[1]", os.fsdecode(b"\xe9"), "k=v?"])
def test_any_folder_can_be_queried(tmp_path, name):
    store(tmp_path / name, "a", "एक")
    assert answer(tmp_path / name, "select text from words") == [("एक",)]


@pytest.mark.parametrize(
    "sql",
    [
        "copy pages to '{rows}'",
        "select 'क'; COPY (select 'to' as \"to\") /* */ TO '{out}/x/../pages/a/pages.parquet';",
        "explain analyze copy pages to '{rows}'",
        "prepare p as copy pages to '{rows}'; execute p",
        "copy pages to ('{rows}')",
        'copy pages to "{rows}"',
        "copy pages to 'file://{rows}'",
        "copy pages to '{out}' (format parquet, partition_by page, overwrite)",
        "attach '{out}/pages/new.parquet'",
        "export database '{out}/pages'",
        "set log_query_path = '{rows}'; select 1",
    ],
)
def test_a_query_cannot_write_over_the_results(out, sql):
    results = store(out, "a", "एक")
    with pytest.raises(DigitizeError):
        answer(out, sql.format(out=out, rows=results.pages_path))
    assert contents(out) == {"a": "एक"}
    assert [path.name for path in (out / "pages").iterdir()] == ["a"]


def test_a_query_can_write_and_read_other_files(out):
    store(out, "a", "एक")
    target = out / "सब.csv"
    answer(out, f"set TimeZone = 'Asia/Kolkata'; copy (select text, 'क' from words) to '{target}';")
    assert answer(out, f"select count(*) from words join '{target}' using (text)") == [(1,)]


@pytest.mark.parametrize("small", [0, 2000])
def test_the_index_is_never_stale(out, monkeypatch, small):
    monkeypatch.setattr(survey, "SMALL_ARCHIVE", small)
    monkeypatch.setattr(compact, "PAGES_A_COPY", 3)
    monkeypatch.setattr(compact, "MOST_SMALL_COPIES", 1)
    rng, expected = random.Random(0), {}
    for step in range(25):
        for source in rng.sample(["a", "b/c", "b/d", "e/f/g", "h", "i"], 2):
            if source in expected and rng.random() < 0.4:
                for tree in ("pages", "words", "text"):
                    shutil.rmtree(out / tree / source)
                del expected[source]
            else:
                expected[source] = f"क{step}"
                store(out, source, expected[source])
        if step % 2:  # Old enough to be remembered.
            for folder in (out / "pages").rglob(""):
                if folder.stat().st_mtime > 10**9:
                    os.utime(folder, (step, step))
        assert {hit.source: "".join(hit.parts) for hit in search(out, "क")} == expected
        sql = "select source, words.text from words full join pages using (source) order by 1"
        assert answer(out, sql) == sorted(expected.items())
    assert len(list((out / catalogue.HOME).glob("*.parquet"))) <= 8


def test_workers_make_many_copies(out, monkeypatch):
    monkeypatch.setattr(compact, "PAGES_A_COPY", 1)
    monkeypatch.setattr("digitize.cli.querying.FEW_COPIES", 2)
    for name in "abcd":
        store(out, name, name)
    with connect(out, "from words", _on_every_core) as db:
        assert db.execute("select string_agg(text, '' order by text) from words").fetchone() == (
            "abcd",
        )
    assert len(list((out / catalogue.HOME).glob("words-*"))) == 4


def test_a_query_outlasts_other_queries_refreshes(out):
    store(out, "a", "0")
    with connect(out, "from words") as db:
        store(out, "a", "1")
        assert answer(out, "select text from words") == [("1",)]
        assert db.execute("select text from words").fetchall() == [("0",)]

    def write_and_ask(name):
        for step in range(4):
            store(out, name, str(step))
            assert answer(out, f"select text from words where source = '{name}'") == [(str(step),)]

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write_and_ask, "xyz"))


@pytest.mark.parametrize("name", ["catalogue.sqlite", "words-*"])
def test_a_damaged_index_is_made_again(out, name):
    store(out, "a", "एक")
    answer(out, "from words")
    next((out / catalogue.HOME).glob(name)).write_bytes(b"garbled" * 99)
    assert answer(out, "select text from words") == [("एक",)]


@pytest.mark.parametrize("indexed", [False, True])
def test_a_reader_who_may_not_write_gets_the_present(out, monkeypatch, indexed):
    store(out, "a", "एक")
    if indexed:
        answer(out, "from words")
    store(out, "b", "दो")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    monkeypatch.setattr(os, "access", lambda path, _: not path.is_relative_to(out))
    assert answer(out, "select text from words order by source") == [("एक",), ("दो",)]
    assert {path: path.read_bytes() for path in before} == before


def test_a_damaged_file_is_named_and_the_rest_are_searched(out):
    store(out, "a", "एक").pages_path.write_bytes(b"PAR1")
    store(out, "b", "एक").words_path(1).write_bytes(b"")
    store(out, "c", "एक")
    assert answer(out, "select source from words") == [("c",)]
    done = cli("search", out, "एक", status=1)
    assert [line[0] for line in done.stdout.splitlines()] == ["b", "c"]
    assert f"{out}/pages/a/pages.parquet is damaged" in done.stderr
    assert f"{out}/words/b/0001.parquet is damaged" in done.stderr
    store(out, "a", "एक"), store(out, "b", "एक")
    assert index.damaged(out) == []


def test_pages_are_ranked_by_what_is_wrong_or_unread(out):
    text = "क " * 8
    store(out, "a", page_of("a", text, 1, 0.75), page_of("a", text, 2, 0.5))
    results = store(out, "b", replace(page_of("b", text), unread=0.5))
    ranked = [(page.source, page.page, page.errors) for page in index.ranked(out)]
    assert ranked == [("b", 1, 8), ("a", 2, 4), ("a", 1, 2)]
    assert [page.page for page in index.ranked(out, limit=1, offset=1)] == [2]
    results.revise([1], lambda page: replace(page, unread=0.0))
    assert [(d.source, d.pages, d.errors) for d in index.listing(out)] == [("a", 2, 6), ("b", 1, 0)]
    results.commit([failed_row(origin_of("b"), 2, "bad")])
    assert [(p.source, p.page, p.error) for p in index.failed_pages(out)] == [("b", 2, "bad")]
    assert [holder.source for holder in index.holders(out, "0" * 64)] == ["a", "b"]
