"""Have the workers read a batch of pages, and store each document's rows."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from digitize.batch import jobs
from digitize.batch.batches import Batch
from digitize.batch.executors import Answer
from digitize.batch.files import Document, File, FileChangedError, PageResult
from digitize.batch.run import Run
from digitize.batch.summary import Failure
from digitize.errors import UnreadableError
from digitize.store.results import Results
from digitize.store.tables import PageRow, failed_row

log = logging.getLogger(__name__)
#: Seconds between writes of an unfinished document's rows: the most that a kill can waste.
SAVE_EVERY = 3.0
#: Bytes, under which a file holds a word or a line rather than a page.
SMALL_FILE = 16_000
#: So many of those are one job.
SMALL_AT_ONCE = 12


def read_batch(run: Run, batch: Batch) -> list[Failure]:
    """Other threads may be reading the other pages of its first and last documents."""
    reader, next_save = _Reader(run, batch), time.monotonic() + SAVE_EVERY
    try:
        for file, number, answer in _answers(run, batch):
            reader.take(file.origin.source, number, answer)
            if time.monotonic() > next_save:
                reader.save_all()
                next_save = time.monotonic() + SAVE_EVERY
    finally:
        reader.save_all()
    log.info("Read %s", batch)
    return reader.failures


def _answers(run: Run, batch: Batch) -> Iterator[tuple[File, int, Answer[PageResult]]]:
    request, each, done = run.request, run.executor.each, set[str]()
    small = [document.file for document, _ in batch.parts if _is_small(document)]
    groups = ((request, small[n : n + SMALL_AT_ONCE]) for n in range(0, len(small), SMALL_AT_ONCE))
    for (_, files), together in each(jobs.read_small_files, groups, request.time_limit):
        # If anything goes wrong, each is tried by itself below, so that a bad one fails alone.
        if not isinstance(together.outcome, Exception):
            for file, result in zip(files, together.outcome, strict=True):
                done.add(file.origin.source)
                yield file, 1, Answer(result)
    calls = (
        (request, document.file, n, n in document.read_before, len(document.wanted) == 1)
        for document, numbers in batch.parts
        if document.source not in done
        for n in numbers
    )
    for (_, file, number, *_), answer in each(jobs.read_page, calls, request.time_limit):
        yield file, number, answer


def _is_small(document: Document) -> bool:
    is_new_page = document.pages == 1 and not document.read_before
    return is_new_page and document.file.stamp.size < SMALL_FILE


class _Reader:
    def __init__(self, run: Run, batch: Batch) -> None:
        self._run = run
        self._documents = {document.source: document for document, _ in batch.parts}
        self._awaited = Counter({document.source: len(pages) for document, pages in batch.parts})
        #: For each page that has been answered but not saved, its row if it has one.
        self._unsaved: dict[str, list[PageRow | None]] = defaultdict(list)
        self.failures: list[Failure] = []

    def take(self, source: str, number: int, answer: Answer[PageResult]) -> None:
        run, document = self._run, self._documents[source]
        row: PageRow | None = None
        try:
            row, edited, stored = answer.result()
        except FileChangedError:
            run.put_off(source)
        except UnreadableError as error:
            row = failed_row(document.file.origin, number, str(error))
            self.failures.append(run.fail(row, number, row.error or ""))
        else:
            with run.guard:
                run.summary.count(row)
            run.note_edits(document, [number] * edited)
            if stored:
                run.note_stored(document, stored)
                return
        self._unsaved[source].append(row)
        self._awaited[source] -= 1
        if not self._awaited[source]:
            self._save(document)

    def save_all(self) -> None:
        for source in list(self._unsaved):
            self._save(self._documents[source])
        with self._run.guard:
            self._run.ledger.commit()

    def _save(self, document: Document) -> None:
        run, source = self._run, document.source
        answered = self._unsaved.pop(source)
        rows = [row for row in answered if row]
        # Under the guard, so that whoever stores the last rows finds all the others there.
        with run.guard:
            results = Results(run.request.out, source)
            run.pages_left[source] -= len(answered)
            if not run.pages_left[source]:
                run.note_stored(
                    document, jobs.store(run.request, results, document.file.origin, rows)
                )
            elif rows:
                run.note_edits(document, results.commit(rows))
