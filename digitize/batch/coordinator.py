"""Hand out the files and pages of a run, and record what comes back."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from digitize.batch.document import Intake
from digitize.batch.executors import Executor
from digitize.batch.ledger import Ledger
from digitize.batch.orders import Contents, FileChangedError, Order, PageResult, Stamp, job
from digitize.batch.request import Request
from digitize.batch.summary import Failure, Summary
from digitize.errors import UnreadableError
from digitize.ingest.folders import find_files
from digitize.ingest.names import source_name
from digitize.settings import parse_formats
from digitize.store.results import Results
from digitize.store.tables import Origin, PageRow, failed_row

#: A file is taken to be whole once it has not changed for this many seconds.
SETTLING = 1.0
#: Seconds between writes of an unfinished document's rows.
SAVE_EVERY = 3.0
#: Jobs handed out for each worker, so that none waits for the coordinator.
BACKLOG = 3


class Coordinator:
    def __init__(self, request: Request, executor: Executor, summary: Summary) -> None:
        self._request, self._executor, self._summary = request, executor, summary
        self._formats = parse_formats(request.formats)
        root = source_name(str(request.scans if request.scans.is_dir() else request.scans.parent))
        fingerprint = request.fingerprint()
        self._origin = Origin("", root, None, source_name(request.model), fingerprint)
        self._ledger = Ledger(request.out, f"{fingerprint} {request.keep_scans} {root}")
        self._files: deque[Intake] = deque()
        self._pages: deque[tuple[Intake, int]] = deque()
        self._unfinished: set[Intake] = set()
        self._answers: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._in_flight = self._files_found = self._files_opened = self._pages_found = 0

    def steps(self) -> Generator[None, None, None]:
        """Do the run, pausing often. Closing the iterator saves what is done."""
        try:
            yield from self._find()
            next_save = time.monotonic() + SAVE_EVERY
            while self._files or self._pages or self._in_flight:
                self._hand_out()
                try:
                    answer = self._answers.get(timeout=0.1)
                except Empty:
                    pass
                else:
                    self._in_flight -= 1
                    answer()
                if time.monotonic() > next_save:
                    self._save()
                    next_save = time.monotonic() + SAVE_EVERY
                yield
        finally:
            self._save()
            self._ledger.close()

    def _find(self) -> Iterator[None]:
        request, summary, settings = self._request, self._summary, self._request.settings
        for found in find_files(request.scans, request.out):
            source = source_name(found.name)
            results, stamp = Results(request.out, source), Stamp.of(found.path)
            if found.ignored:
                summary.ignored.append(source)
            elif pages := self._pages_done(results, stamp):
                summary.unchanged += pages
            else:
                origin = replace(self._origin, source=source)
                order = Order(found.path, stamp, origin, settings, request.out)
                settled = time.monotonic() + SETTLING - max(0, time.time() - stamp.changed / 1e9)
                self._files.append(Intake(order, results, settled, is_new=not results.exist()))
                summary.expected = self._files_found = len(self._files)
            yield

    def _pages_done(self, results: Results, stamp: Stamp) -> int:
        wanted = self._request.force or (self._formats and results.outdated_exports(self._formats))
        return 0 if wanted else self._ledger.pages_done(results, stamp)

    def _hand_out(self) -> None:
        while self._in_flight < BACKLOG * self._executor.slots:
            if self._pages:
                intake, number = self._pages.popleft()
                last_text = intake.rows[number].text if number in intake.rows else None
                then = partial(self._page_read, intake, number)
                self._submit(then, "batch.jobs:digitize_page", intake.order, number, last_text)
            elif self._files and self._files[0].settled <= time.monotonic():
                intake = self._files.popleft()
                arguments = intake.order, self._request.keep_scans, intake.is_new
                self._submit(partial(self._opened, intake), "batch.jobs:inspect", *arguments)
            else:
                return

    def _submit(self, then: Callable[[Future[Any]], None], name: str, *arguments: Any) -> None:
        self._in_flight += 1
        future = self._executor.submit(job, name, *arguments)
        future.add_done_callback(lambda done: self._answers.put(partial(then, done)))

    def _opened(self, intake: Intake, answer: Future[Contents]) -> None:
        try:
            self._take_in(intake, answer.result())
        except UnreadableError as error:
            if intake.is_new:  # Look again, without reading, to learn what was to blame.
                intake.is_new, intake.mishap = False, str(error)
                self._files.appendleft(intake)
            else:
                self._take_in(intake, Contents(None, 0, str(error)))
        except FileChangedError:
            self._put_off(intake)
            self._expect(0)

    def _take_in(self, intake: Intake, contents: Contents) -> None:
        if intake.reconcile(contents):
            self._summary.replaced.append(intake.origin.source)
        numbers = range(1, contents.pages + 1)
        wanted = [n for n in numbers if self._request.force or not intake.is_current(n)]
        self._summary.unchanged += len(numbers) - len(wanted)
        self._expect(len(wanted) + bool(contents.error))
        if contents.error:
            self._record(intake, failed_row(intake.origin, None, contents.error))
        elif contents.only_page:
            self._record(intake, contents.only_page)
        elif intake.mishap and contents.pages == 1:
            self._record(intake, failed_row(intake.origin, 1, intake.mishap))
        else:
            self._pages.extend((intake, number) for number in wanted)
            intake.outstanding = len(wanted)
        self._unfinished.add(intake)
        self._finish_if_done(intake)

    def _page_read(self, intake: Intake, number: int, answer: Future[PageResult]) -> None:
        try:
            result = answer.result()
        except UnreadableError as error:
            self._record(intake, failed_row(intake.origin, number, str(error)))
        except FileChangedError:
            self._put_off(intake)
        else:
            self._record(intake, result.row)
            if result.edit_set_aside:
                self._summary.edits_set_aside.append(f"{intake.origin.source}, page {number}")
        intake.outstanding -= 1
        self._finish_if_done(intake)

    def _record(self, intake: Intake, row: PageRow) -> None:
        intake.add(row)
        if row.status == "failed":
            self._summary.failures.append(Failure(row.source, row.page, row.error or ""))
        else:
            setattr(self._summary, row.status, getattr(self._summary, row.status) + 1)

    def _put_off(self, intake: Intake) -> None:
        intake.flawless = False
        if intake.origin.source not in self._summary.still_copying:
            self._summary.still_copying.append(intake.origin.source)

    def _expect(self, pages: int) -> None:
        self._files_opened += 1
        self._pages_found += pages
        self._summary.expected = round(self._pages_found / self._files_opened * self._files_found)

    def _finish_if_done(self, intake: Intake) -> None:
        if not intake.outstanding:
            intake.save()
            self._unfinished.remove(intake)
            # Exports from earlier runs are renewed too, so that none is left stale.
            formats = intake.results.outdated_exports(self._formats)
            if formats and any(row.status != "failed" for row in intake.rows.values()):
                then = partial(self._exported, intake)
                self._submit(then, "export.exports:export_document", intake.results, formats)
            else:
                self._close(intake)

    def _exported(self, intake: Intake, answer: Future[None]) -> None:
        try:
            answer.result()
        except UnreadableError as error:
            intake.flawless = False
            self._summary.failures.append(
                Failure(intake.origin.source, None, f"export failed: {error}")
            )
        self._close(intake)

    def _close(self, intake: Intake) -> None:
        if intake.flawless:
            self._ledger.record(intake.results, intake.order.stamp, len(intake.rows))

    def _save(self) -> None:
        for intake in self._unfinished:
            intake.save()
        self._ledger.commit()
