"""What follows the desk's edits, so that nobody waits for it: the results, then the exports."""

import logging
import threading
from collections.abc import Collection
from itertools import groupby
from pathlib import Path
from queue import SimpleQueue

from digitize.batch.executors import DOCUMENT_TIME_LIMIT
from digitize.batch.workers import Workers
from digitize.proofread.upkeep import catch_up
from digitize.store.edits import PageId
from digitize.store.journal import marked
from digitize.store.mending import record
from digitize.store.results import Results
from digitize.store.writing import prepare

#: Exports are renewed once no edit has come for this many seconds,
PAUSE = 1.0
#: or after this many edits with no such pause.
MOST_PAUSES = 20

log = logging.getLogger(__name__)


class Follower:
    """Whatever fails here stays pending, for the next desk or run."""

    def __init__(self, out: Path, workers: Workers) -> None:
        self._out, self._workers = out, workers
        self._stored: SimpleQueue[tuple[Results, PageId] | None] = SimpleQueue()
        self._waiting, self._rewritten = set[tuple[Results, PageId]](), set[PageId]()
        self._news, self._ended = threading.Event(), False
        # Apart, so that no page's text waits for a long book's PDF.
        threading.Thread(target=self._rewrite_pages, daemon=True).start()
        self._exporting = threading.Thread(target=self._renew_exports, daemon=True)
        self._exporting.start()

    def follow(self, results: Results, page: PageId) -> None:
        if (results, page) not in self._waiting:
            self._waiting.add((results, page))
            self._stored.put((results, page))

    def finish(self) -> None:
        self._stored.put(None)
        self._exporting.join()

    def _rewrite_pages(self) -> None:
        try:
            prepare(self._out)
            for sha256, numbers in marked(self._out, "pending").items():
                self._rewritten.update(PageId(sha256, number) for number in numbers)
            self._news.set()
            for results, page in iter(self._stored.get, None):
                self._rewrite(results, page)
        except Exception as error:
            log.warning("Edits are kept, but the results cannot show them: %s", error)
        finally:
            self._ended = True
            self._news.set()

    def _rewrite(self, results: Results, page: PageId) -> None:
        self._waiting.discard((results, page))
        try:
            record(results, page.sha256, {page.number: ()})
        except Exception as error:
            log.warning("%r, page %d, was not rewritten: %s", results.source, page.number, error)
        self._rewritten.add(page)
        self._news.set()

    def _renew_exports(self) -> None:
        while not self._ended or self._rewritten:
            if not self._ended:
                self._news.wait()
            for _ in range(MOST_PAUSES):
                self._news.clear()
                if self._ended or not self._news.wait(PAUSE):
                    break
            pages = sorted(self._rewritten.pop() for _ in range(len(self._rewritten)))
            by_scan = groupby(pages, key=lambda page: page.sha256)
            if pages:
                self._catch_up({sha256: [p.number for p in some] for sha256, some in by_scan})

    def _catch_up(self, pages: dict[str, Collection[int]]) -> None:
        try:
            for problem in self._workers.call(DOCUMENT_TIME_LIMIT, catch_up, self._out, pages):
                log.warning("%s", problem)
        except Exception as error:
            log.warning("The exports could not be renewed: %s", error)
