"""What the desk does for the browser. Nothing here knows of HTTP."""

import threading
import unicodedata
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from digitize.batch.workers import Workers
from digitize.errors import DigitizeError
from digitize.export.volume import load
from digitize.proofread.follower import Follower
from digitize.proofread.views import Json, page_view, version_of
from digitize.settings import PAGE_TIME_LIMIT
from digitize.store.draft import Draft
from digitize.store.edits import PageId, edit_from, explained, page_id
from digitize.store.index import holders
from digitize.store.journal import Journal
from digitize.store.mending import draft_of, record_only
from digitize.store.results import Results
from digitize.store.search import search
from digitize.store.tables import PageRow

Result = TypeVar("Result")
#: Lines that a search shows.
MOST_HITS = 200
#: Instances of a word that one request returns.
MOST_INSTANCES = 300


class NotHereError(DigitizeError):
    """The folder has no such page."""


class Lane:
    """Jobs for one worker process, in turn. A file that hangs or crashes it costs only that job."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self._thread = workers, ThreadPoolExecutor(1)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._thread.submit(self._workers.call, PAGE_TIME_LIMIT, function, *arguments)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


class Desk:
    def __init__(self, out: Path) -> None:
        self.out, self._workers = out.absolute(), Workers()
        #: Apart, so that no picture waits for a page to be read again.
        self.drawing, self.reading = Lane(self._workers), Lane(self._workers)
        self._follower = Follower(self.out, self._workers)
        self._drafts: dict[object, Draft] = {}
        self._storing = threading.Lock()

    def close(self) -> None:
        """Brings results and exports up to date first, unless it is interrupted."""
        try:
            self._follower.finish()
        finally:
            self.drawing.close()
            self.reading.close()
            self._workers.close()

    def row(self, source: str, number: int, sha256: str | None = None) -> PageRow:
        """A file that did not open has one row with no number, which stands for its first page."""
        results = self._results(source)
        row = results.row(number)
        if not row and number == 1:
            row = next((row for row in results.rows() if not row.page), None)
        if not row or row.source != source or sha256 not in (None, row.sha256):
            raise NotHereError(f"the results have no page {number} of {source}")
        return row

    def page(self, source: str, number: int, known: str = "") -> Json | None:
        """None if it is still at the version that is `known`."""
        row = self.row(source, number)
        journal = Journal(self.out, PageId(row.sha256 or "", number))
        if known and known == version_of(row, len(journal.edits())):
            return None
        return page_view(row, draft_of(self._results(source), row))

    def store(self, entry: Any) -> Json:
        """Returns the page as it now is. Its text and Parquet follow a moment later."""
        with explained("that is not an edit"):
            source, page = str(entry["source"]), page_id(entry)
            edit = edit_from(entry["edit"] | {"when": datetime.now(UTC).isoformat(), "held": False})
        for results in self._holders(source, page.sha256):
            with self._storing:
                if stored := record_only(results, page, edit, self._drafts):
                    view = page_view(*stored) | {"source": source}
                    self._follower.follow(results, page)
                    return view
        raise NotHereError("its scan has been replaced or removed since the page was opened")

    def search(self, word: str, fuzzy: bool) -> Json:
        with closing(search(self.out, word, fuzzy)) as found:  # type: ignore[type-var]
            hits = list(islice((hit for hit in found if not hit.replaced), MOST_HITS + 1))
        return {"hits": [hit._asdict() for hit in hits[:MOST_HITS]], "more": len(hits) > MOST_HITS}

    def instances(self, sources: list[str], word: str, inside: bool) -> list[Json]:
        """Where the recognizer read this word, or with `inside` these letters in any word."""
        found = (one for source in sources for one in self._instances(source, word, inside))
        return list(islice(found, MOST_INSTANCES))

    def _instances(self, source: str, sought: str, inside: bool) -> Iterator[Json]:
        results = self._results(source)
        for row in (row for row in results.rows() if sought in (row.text or "")):
            page = {n: getattr(row, n) for n in ("source", "sha256", "page", "width", "height")}
            for line, word in ((li, w) for li in load(results, row).lines for w in li.words):
                alike = sought in (word.text if inside else (word.text, _bare(word.text)))
                if alike and not word.corrected:
                    # An edit of a row's only word is one of the whole row, and gives its column.
                    indent = line.text.removesuffix(word.text) if len(line.words) == 1 else ""
                    yield page | {"box": word.box, "text": word.text, "indent": indent}

    def _results(self, source: str) -> Results:
        if "\0" in source or {"", ".", ".."} & set(source.split("/")) or Path(source).anchor:
            raise NotHereError("that is not the name of a document")
        return Results(self.out, source)

    def _holders(self, source: str, sha256: str) -> Iterator[Results]:
        """The document, and then its other names, in case a run has seen it renamed."""
        yield self._results(source)
        yield from (results for results in holders(self.out, sha256) if not results.retired)


def _bare(word: str) -> str:
    return word.strip("".join(c for c in word if unicodedata.category(c).startswith("P")))
