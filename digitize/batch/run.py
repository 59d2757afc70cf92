"""A run's hold on its output folder and its workers, and its account of what happens."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from types import TracebackType

from digitize.batch.executors import Executor, LocalExecutor
from digitize.batch.files import Document, Stored
from digitize.batch.ledger import Ledger
from digitize.batch.request import Request
from digitize.batch.summary import FINISHED, Failure, Summary
from digitize.batch.wording import page_name
from digitize.batch.workers import FOR_READING, StoppedError
from digitize.errors import DigitizeError
from digitize.ingest.names import source_name
from digitize.store.tables import Origin
from digitize.store.writing import writing

log = logging.getLogger(__name__)


class Run:
    """Its steps are `plan`, `read_batch`, `export_batch` and `finish`, in any threads.

    Leaving its `with` block stops them, keeps what is done, and ends the workers.
    """

    def __init__(self, request: Request, flow_run: str | None = None) -> None:
        """`request` has been checked."""
        self.request, self.fingerprint = request, request.fingerprint()
        self.summary = Summary(source_name(str(request.scans)), flow_run=flow_run)
        #: Held to change the summary, the ledger or any of these.
        self.guard = threading.Condition()
        #: For each document that is being read, how many of its pages are not yet stored.
        self.pages_left: dict[str, int] = {}
        #: Documents that failed in some part, or changed, and so must be looked at again.
        self.unsettled: set[str] = set()
        self.to_export: dict[str, tuple[Document, Stored]] = {}
        self._start, self._steps, self._stopping = time.monotonic(), 0, False
        conditions = f"{self.fingerprint} {request.keep_scans}"
        with self._blaming_the_disk(), ExitStack() as held:
            self.executor = held.enter_context(closing(_executor(request)))
            held.enter_context(writing(request.out))
            ledger = Ledger(request.out, self.summary.scans, conditions)
            self.ledger = held.enter_context(closing(ledger))
            self.summary.save(request.out)
            self._held = held.pop_all()

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        with self._held:
            self._stopping = True
            self.executor.close()
            with self.guard:
                self.guard.wait_for(lambda: not self._steps)
            if self.summary.outcome != FINISHED:
                broke = isinstance(error, Exception) and not isinstance(error, StoppedError)
                with suppress(
                    OSError, sqlite3.Error
                ):  # On a full disk, the first error is the news.
                    self.end(f"stopped: {error}" if broke else "interrupted")

    @contextmanager
    def step(self) -> Iterator[None]:
        """The folder stays locked until every step has saved what it did."""
        with self.guard:
            self.check_not_stopped()
            self._steps += 1
        try:
            with self._blaming_the_disk():
                yield
                with self.guard:
                    self.ledger.commit()
        finally:
            with self.guard:
                self._steps -= 1
                self.guard.notify_all()

    def check_not_stopped(self) -> None:
        if self._stopping:
            raise StoppedError

    def fail(self, origin: Origin, page: int | None, error: str) -> Failure:
        return self._fail(origin.source, page, origin.sha256, error)

    def fail_in_folder(self, tree: str, problems: Iterable[str]) -> None:
        """For what is no one document's failure. Each is known by its words."""
        for problem in problems:
            self._fail(f"OUT/{tree}", None, problem, problem)

    def _fail(self, source: str, page: int | None, sha256: str | None, error: str) -> Failure:
        with self.guard:
            known = self.ledger.was_reported(source, page, sha256)
            failure = Failure(source, page, error, sha256, known)
            self.summary.failures.append(failure)
            self.unsettled.add(source)
        if failure.known:
            log.warning("Failed as before: %s", failure)
        else:
            log.error("Failed: %s", failure)
        return failure

    def put_off(self, source: str) -> None:
        with self.guard:
            self.unsettled.add(source)
            if source not in self.summary.still_copying:
                self.summary.still_copying.append(source)

    def note_edits(self, document: Document, pages: list[int]) -> None:
        with self.guard:
            self.summary.edits_set_aside += [page_name(document.source, page) for page in pages]

    def note_stored(self, document: Document, stored: Stored) -> None:
        """Exports from earlier runs are renewed too, so that none is left stale."""
        self.note_edits(document, stored.edited)
        if stored.outdated_exports:
            self.to_export[document.source] = document, stored
        else:
            self.note_done(document, stored)

    def note_done(self, document: Document, stored: Stored) -> None:
        with self.guard:
            if document.source not in self.unsettled:
                self.ledger.record(document, stored.stamp)

    def end(self, outcome: str) -> None:
        self.summary.outcome, self.summary.seconds = outcome, time.monotonic() - self._start
        self.summary.save(self.request.out)
        self.ledger.commit()

    @contextmanager
    def _blaming_the_disk(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise DigitizeError(f"cannot write to {self.request.out}: {cause}") from error


def _executor(request: Request) -> Executor:
    if request.dask:
        from digitize.batch.cluster import DaskExecutor

        return DaskExecutor(request.dask, request.time_limit)
    return LocalExecutor(request.workers, FOR_READING)
