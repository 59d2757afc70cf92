"""How long the desk keeps a proofreader waiting, in an archive of 100,000 pages."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
from archive import PAGES, SEEDS, grown
from measure import DIGITIZE, cost_of, dev_pages, heading, row

import digitize
from digitize.store import index
from digitize.store.results import Results
from digitize.store.writing import prepare

#: Each request is made this many times.
TIMES = 20
#: Edits made on one page, since each is replayed over those before it.
EDITS = 100
#: Seconds without using the CPU, after which the server has finished.
IDLE = 0.3
#: Pages in the long book.
BOOK = 1000


def desk(data: Path, scratch: Path) -> None:
    seeds = [page for path in dev_pages(data)[::4][:SEEDS] for page in digitize.read(path)]
    prepare(archive := grown(seeds, PAGES, scratch / "archive"))
    index.listing(archive, 1)
    in_an_archive(archive)
    cost_of(DIGITIZE, "run", data / "printed/unlabelled", scratch / "real")
    with_real_scans(scratch / "real")


class Served:
    def __init__(self, process: subprocess.Popen) -> None:
        self._process, self._opener = psutil.Process(process.pid), build_opener(ProxyHandler({}))
        self.views: dict[tuple[str, int], dict] = {}
        self.address = process.stdout.readline().strip()

    def ask(self, path: str, body: object = None, **query: object) -> bytes:
        sent = body and json.dumps(body).encode()
        with self._opener.open(f"{self.address}{path}?{urlencode(query)}", sent) as response:
            return response.read()

    def cpu(self, workers: bool = False) -> float:
        processes = [self._process, *(self._process.children() if workers else ())]
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    def time(self, name: str, work: Callable, cases: Iterable, workers: bool = False) -> None:
        """At a person's pace: each case waits until the server has finished with the last."""
        spent, waits = [], []
        for case in cases:
            before, start = self.cpu(workers), time.perf_counter()
            work(case)
            waits.append(1000 * (time.perf_counter() - start))
            spent.append(1000 * (self.cpu(workers) - before))
            while self._process.cpu_percent(IDLE):
                pass
        row(name, round(fmean(spent)), round(median(waits)), round(max(waits)))

    def confirm(self, place: tuple[str, int, int]) -> None:
        """Confirm a page's nth word, as the front end would."""
        source, page, n = place
        view = self.views[source, page]
        words = [w for r in view["regions"] for line in r["lines"] for w in line["words"]]
        text, _, box, *_ = words[n % len(words)]
        edit = {"id": f"{time.time_ns()}", "kind": "text", "texts": [text]}
        edit |= {"places": [{"boxes": [box], "was": text}]}
        edit |= {"width": view["width"], "height": view["height"]}
        self.ask("edits", {"source": source, "sha256": view["sha256"], "page": page, "edit": edit})

    def load(self, place: tuple[str, int]) -> None:
        self.views[place] = json.loads(self.ask("page", source=place[0], page=place[1]))


@contextmanager
def served(out: Path):
    start = time.perf_counter()
    with subprocess.Popen([DIGITIZE, "proof", out], stdout=subprocess.PIPE, text=True) as process:
        try:
            server = Served(process)
            server.ask("hello")
            wait = round(1000 * (time.perf_counter() - start))
            row("Starting", round(1000 * server.cpu()), wait, wait)
            yield server
        finally:
            process.terminate()


def in_an_archive(out: Path) -> None:
    heading(f"{PAGES:,} pages", "Server's CPU ms", "Median ms", "Longest ms")
    pages = [(each.source, 1) for each in index.listing(out, TIMES, PAGES // 2)]
    with served(out) as server:
        server.time("A page's words", server.load, pages)
        server.time("A page's first edit", server.confirm, [(*page, 0) for page in pages])
        server.time("The work list", server.ask, ["work"] * 3)
        server.time("Every document's progress", server.ask, ["documents"] * 3)
        _in_a_browser(server, [{"source": source, "page": page} for source, page in pages])


def with_real_scans(out: Path) -> None:
    heading("Real scans", "Server's CPU ms", "Median ms", "Longest ms")
    pages = [(page.source, page.page) for page in index.ranked(out, limit=TIMES)]
    with served(out) as server:

        def fetch(path: str) -> Callable:
            return lambda page: server.ask(path, source=page[0], page=page[1])

        fetch("picture")(pages[-1])
        server.time("A picture that was not fetched ahead", fetch("picture"), pages, True)
        fetch("choices")(pages[-1])
        server.time("Other readings, in the background", fetch("choices"), pages[:5], True)
        fullest = max(index.ranked(out), key=lambda page: page.words)
        server.load(place := (fullest.source, fullest.page))
        edits = [(*place, n) for n in range(EDITS)]
        server.time(f"Each of {EDITS} edits of {fullest.words} words", server.confirm, edits)
        server.time("Opening that page afterwards", server.load, [place] * TIMES)
        server.load(place := (_long_book(out, *pages[-1]), 1))
        edits = [(*place, n) for n in range(TIMES)]
        server.time(f"An edit in a book of {BOOK:,} pages", server.confirm, edits)


def _long_book(out: Path, source: str, number: int) -> str:
    model, book = Results(out, source), Results(out, "book")
    origin = replace(model.row(number), source="book", sha256="0" * 64)
    first = book.put(replace(model.page(origin), number=1), origin).row
    book.commit(replace(first, page=n) for n in range(1, BOOK + 1))
    return "book"


def _in_a_browser(server: Served, places: list[dict]) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        tab = browser.new_page()
        tab.goto(f"{server.address}#{urlencode(places[0])}")
        tab.wait_for_selector("#count:not(:empty)", timeout=0)
        protocol = tab.context.new_cdp_session(tab)
        protocol.send("Performance.enable", {"timeDomain": "threadTicks"})
        opening = "place => proof.visit(place).then(() => new Promise(requestAnimationFrame))"
        server.time("Opening a page in Chromium", lambda p: tab.evaluate(opening, p), places[1:])
        spent = {m["name"]: m["value"] for m in protocol.send("Performance.getMetrics")["metrics"]}
        row("Chromium's own CPU for that", round(1000 * spent["TaskDuration"] / (len(places) - 1)))
        browser.close()
