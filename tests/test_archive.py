import csv
import json
import os
import random
import shutil
import unicodedata
from dataclasses import replace

import pytest
from helpers import cli, rows

from digitize import script
from digitize.page import Box, Char, Line, Page, Word
from digitize.store.database import connect
from digitize.store.results import Results
from digitize.store.search import search
from digitize.store.tables import Origin, page_row


def store(out, source, text):
    """Results with this text, as if from a scan."""

    def word(text):
        return Word(
            tuple(Char(akshara, 1, Box(0, 0, 1, 1)) for akshara in script.clusters(text)), 1
        )

    page = Page(
        source, 1, "ok", tuple(Line(tuple(map(word, line.split()))) for line in text.splitlines())
    )
    results = Results(out, source)
    results.write_page(page, "0" * 64, None)
    results.write_rows([page_row(page, Origin(source, "/", "0" * 64, "", ""))])


def answer(out, sql):
    with connect(out, sql) as db:
        return db.execute(sql).fetchall()


def test_the_views_agree_with_each_other(examples_read):
    text = {(row["source"], row["page"]): row["text"] for row in rows(examples_read)}
    lines = answer(
        examples_read,
        "select source, page, string_agg(text || chr(10), '' order by line) "
        "from lines group by all",
    )
    assert {(source, page): joined for source, page, joined in lines} == text
    chars = answer(
        examples_read,
        "select string_agg(text, '' order by source, page, line, word, char) from chars",
    )
    assert chars == [("".join("".join(text.values()).split()),)]


def test_query_prints_tables_csv_and_json(tmp_path):
    store(out := tmp_path / "o[1]'ut", "=cmd|' calc'!A0.png", "-१२ [red]@x\x1b[2J")
    sql = "select source, text, -1 as n, read_at from pages"
    table = cli("query", out, sql).stdout
    assert "[red]@x\\x1b[2J" in table
    _, row = csv.reader(cli("query", out, sql, "--csv").stdout.splitlines(keepends=True))
    assert [cell[:2] for cell in row[:3]] == ["'=", "'-", "-1"]
    assert json.loads(cli("query", out, sql, "--json").stdout)[0]["source"].startswith("=cmd")
    assert json.loads(cli("query", out, "from words where false", "--json").stdout) == []
    assert "nonesuch" in cli("query", out, "select nonesuch from words", status=2).stderr
    assert "holds no results" in cli("query", tmp_path, "select 1", status=2).stderr


def test_the_compacted_copy_is_never_stale(out):
    rng, expected = random.Random(0), {}
    for step in range(30):
        source = rng.choice(["a", "b/c", "b/d", "e"])
        if source in expected and rng.random() < 0.4:
            for tree in ("pages", "words"):
                shutil.rmtree(out / tree / source)
            del expected[source]
        else:
            store(out, source, expected.setdefault(source, "") + str(step))
            expected[source] += str(step)
        if step % 2:  # Old enough to be remembered.
            for folder in [*(out / "pages").rglob(""), *(out / "words").rglob("")]:
                if folder.stat().st_mtime > 10**9:
                    os.utime(folder, (step * 400, step * 400))
        (out / "state").mkdir(exist_ok=True)
        assert dict(answer(out, "select source, text from words")) == expected
        assert dict(answer(out, "select source, trim(text, chr(10)) from pages")) == expected


@pytest.mark.parametrize(
    ("typed", "marked"),
    [
        ("ज़िन्दगी", "ज़िन्दगी"),
        ("जिन्दगी", "ज़िन्दगी"),
        ("\u095bिन्\u200dदगी", "ज़िन्दगी"),
        ("फ़ूल", "फूल"),
        (unicodedata.normalize("NFD", "दुसऱ्या"), "दुसऱ्या"),
        ("दुसर्\u200dया", "दुसऱ्या"),
        ("पुस्तकालय", "पुस्त- कालय"),
        ("दु:ख", "दुःख"),
        ("INDIA (a+b)", "India (a+b)"),
        ("न्दग", "न्दगी"),
    ],
)
def test_search_finds_a_word_however_it_was_typed(out, typed, marked):
    store(out, "a", "ज़िन्दगी फूल दुसऱ्या पुस्त-\nकालय दुःख\nIndia (a+b)")
    store(out, "b", "कुछ और")
    assert [(hit.source, hit.parts[1::2]) for hit in search(out, typed)] == [("a", [marked])]


def test_fuzzy_search_allows_for_misreadings(out):
    for n, word in enumerate(["विद्यालय", "बिद्यालय", "विद्यलय", "विद्याालय", "कार्यक्रम"]):
        store(out, str(n), f"यह {word} है")
    assert [hit.source for hit in search(out, "विद्यालय")] == ["0"]
    assert [hit.source for hit in search(out, "विद्यालय", fuzzy=True)] == ["0", "1", "2", "3"]
    assert cli("search", out, "विद्यालय").stdout == "0\t1\tयह «विद्यालय» है\n"


def test_stored_pages_come_back_whole(examples_read):
    results = Results(examples_read, "notice.png")
    (row,) = results.rows()
    page = results.page(row)
    copy = replace(results, source="copy")
    copy.write_page(replace(page, source="notice.png"), row.sha256, None)
    assert copy.words_path(1).read_bytes() == results.words_path(1).read_bytes()
