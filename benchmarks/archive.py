"""Searching and querying a large archive, and what keeping its index costs."""

import os
import random
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from measure import DIGITIZE, cost_of, dev_pages, heading, row
from sizes import sized

import digitize
from digitize.page import Page
from digitize.page.table import words_table
from digitize.store import index, tables
from digitize.store.parquet import encode
from digitize.store.results import Results
from digitize.store.search import LONGEST_FUZZY
from digitize.store.tables import Origin

PAGES = 1000 * sized(100)
#: Real pages, whose words are shuffled to make the texts of all the others.
SEEDS = 12
#: A page of the archive has so many lines, of so many words.
LINES, WORDS = 24, 6
#: The peer: DuckDB on the files as they lie. It is given a hundredth of them.
DUCKDB = "import duckdb, sys; duckdb.sql(sys.argv[1]).fetchall()"


def archive(data: Path, scratch: Path) -> None:
    seeds = [page for path in dev_pages(data)[::4][:SEEDS] for page in digitize.read(path)]
    out = grown(seeds, PAGES, scratch / "out")
    heading("Made at the end of a run, or else by the first call", "CPU ms a page")
    row("The index, for `search`", _cpu_ms(lambda: index.listing(out, 1)) / PAGES)
    row("The copies, for `query`", _cpu_ms(lambda: index.refresh(out)) / PAGES)
    questions(seeds, out)
    writing(seeds, scratch / "written")


def questions(seeds: list[Page], out: Path) -> None:
    longest = max((word.text for word in _fullest(seeds).words), key=len)
    phrase = " ".join(_fullest(seeds).text.split()[20:22])[:LONGEST_FUZZY]
    trials = {
        "`search`, a phrase": (("search", phrase), "pages", f"text like '%{phrase}%'"),
        "`search`, a word that is not there": (
            ("search", "अ पाणी"),
            "pages",
            "text like '%अ पाणी%'",
        ),
        "`search`, a common word": (("search", longest), "pages", f"text like '%{longest}%'"),
        "`search --fuzzy`, the phrase": (("search", phrase, "--fuzzy"), None, ""),
        "`search --fuzzy`, eight characters": (("search", longest[:8], "--fuzzy"), None, ""),
        "`query`, counting pages": (("query", "select count(*) from pages"), "pages", "true"),
        "`query`, counting unsure words": (
            ("query", "select count(*) from words where confidence < 0.9"),
            "words",
            "confidence < 0.9",
        ),
    }
    heading(f"{PAGES:,} pages", "Lines printed", "CPU s", "DuckDB on the files, scaled")
    start_up = cost_of(sys.executable, "-c", DUCKDB, "select 1").cpu
    for name, ((command, *rest), tree, condition) in trials.items():
        ours, peer = cost_of(DIGITIZE, command, out, *rest), None
        if tree:
            sql = f"select count(*) from '{out}/{tree}/0/**/*.parquet' where {condition}"
            peer = (cost_of(sys.executable, "-c", DUCKDB, sql).cpu - start_up) * PAGES / 1000
        row(name, ours.output.count("\n"), ours.cpu, peer or "")


def writing(seeds: list[Page], out: Path) -> None:
    page = _fullest(seeds)
    word = replace(page, lines=(replace(page.lines[0], words=page.lines[0].words[:1]),))
    heading("Writing", "CPU ms")

    def write(page: Page, source: str) -> None:
        results = Results(out, source)
        results.commit([results.put(replace(page, source=source), _origin(source)).row])

    for name, one in (("a word", word), (f"a page of {len(list(page.words))} words", page)):
        spent = _cpu_ms(lambda one=one, name=name: [write(one, f"{name}/{n}") for n in range(200)])
        row(f"A document of {name}", spent / 200)
    book = Results(out, "book")
    first = book.put(replace(page, source="book"), _origin("book")).row
    texts = _texts(seeds)
    book.commit([first, *(replace(first, page=n, text=texts()) for n in range(2, 1001))])
    spent = _cpu_ms(lambda: [book.revise([1], lambda page: page) for _ in range(10)])
    row("A correction in a book of 1,000 pages", spent / 10)


def grown(seeds: list[Page], count: int, out: Path) -> Path:
    """One-page documents, the worst case. Their words are links to those of the real pages."""
    texts, models = _texts(seeds), []
    out.mkdir()
    for number, page in enumerate(seeds):
        (words := out / f"seed-{number}").write_bytes(encode(words_table(page, "")))
        models.append((words, tables.page_row(page, _origin(""))))
    for number in range(count):
        words, model = models[number % len(models)]
        results = Results(out, source := f"{number // 1000}/{number}.jpeg")
        results.commit([replace(model, source=source, sha256=f"{number:064x}", text=texts())])
        results.folder("words").mkdir(parents=True)
        os.link(words, results.words_path(1))
    return out


def _fullest(seeds: list[Page]) -> Page:
    return max(seeds, key=lambda page: len(page.text))


def _texts(seeds: list[Page]) -> Callable[[], str]:
    rng, words = random.Random(0), [word for page in seeds for word in page.text.split()]
    return lambda: "".join(" ".join(rng.choices(words, k=WORDS)) + "\n" for _ in range(LINES))


def _origin(source: str) -> Origin:
    return Origin(source, "/scans", "0" * 64, "hog-line", "")


def _cpu_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)
