"""A run's first step: find the files, see what changed, and share the pages out among batches."""

import logging
import os
import time
from collections.abc import Iterator
from dataclasses import replace

from digitize.batch import jobs
from digitize.batch.batches import Batch, batches_of
from digitize.batch.executors import Answer
from digitize.batch.files import Document, File, FileChangedError, Stamp
from digitize.batch.run import Run
from digitize.errors import UnreadableError
from digitize.ingest.folders import find_files
from digitize.ingest.names import source_name
from digitize.settings import parse_formats
from digitize.store import index
from digitize.store.mending import mend
from digitize.store.placing import forget_vanished_failures
from digitize.store.results import Results
from digitize.store.tables import Origin

log = logging.getLogger(__name__)
#: A file is taken to be whole once it has not changed for this many seconds.
SETTLING = 1.0
#: Seconds to open a file and check its results, however little a page is allowed.
OPENING_LIMIT = 20.0
#: Bytes a second, at which a file must be hashed and copied.
SLOWEST_DISK = 2e6


def plan(run: Run) -> list[Batch]:
    out, summary = run.request.out, run.summary
    _tidy(run)
    files = list(_changed_files(run))
    summary.empty = not (files or summary.unchanged)
    _let_settle(files)
    largest = max((file.stamp.size for file in files), default=0)
    limit = max(run.request.time_limit, OPENING_LIMIT + largest / SLOWEST_DISK)
    answers = run.executor.each(jobs.inspect, ((run.request, file) for file in files), limit)
    inspected = (_inspected(run, file, answer) for (_, file), answer in answers)
    documents = sorted(filter(None, inspected), key=lambda document: document.source)
    # Results that were retired may since have been claimed by their file, under its new name.
    summary.replaced = [
        each.source
        for each in documents
        if each.retired and Results(out, each.source, each.retired).pages_path.exists()
    ]
    summary.renamed = [f"{d.renamed_from} is now {d.source}" for d in documents if d.renamed_from]
    pages = sum(run.pages_left.values())
    summary.expected = pages + len(summary.failures)
    log.info("Pages: %d to read, %d unchanged", pages, summary.unchanged)
    parts = ((each, each.wanted) for each in documents)
    return list(batches_of(parts, run.executor.slots, divide=True))


def _tidy(run: Run) -> None:
    """Finish what a kill cut off, and forget the failures of files that are gone."""
    out = run.request.out
    for source, sha256 in run.ledger.forget_unfinished():
        Results(out, source).resume(sha256, 0)  # It may have words with no row.
    mend(out)  # The run's last step tries again, and reports what is still wrong.
    # A new folder gets its index at the end, so that its files need not be looked up in one.
    with os.scandir(out / "pages") as documents:
        is_new = not any(documents)
    if not is_new:
        index.refresh(out)
        run.summary.vanished = forget_vanished_failures(out, run.request.root)


def _let_settle(files: list[File]) -> None:
    """A file that changes meanwhile is being copied. Its clock may be ahead of ours."""
    latest = max((max(file.stamp.changed, file.stamp.modified) for file in files), default=0)
    age = max(0, time.time() - latest / 1e9)
    time.sleep(max(0, SETTLING - age))


def _changed_files(run: Run) -> Iterator[File]:
    request, summary, formats = run.request, run.summary, parse_formats(run.request.formats)
    out, root, recognizer = request.out, request.root, source_name(request.model)
    for found in find_files(request.scans, request.out):
        run.check_not_stopped()
        source = source_name(found.name)
        if found.ignored:
            summary.ignored.append(source)
            continue
        origin = Origin(source, root, None, recognizer, run.fingerprint)
        file = File(found.path, Stamp.of(found.path), origin)
        known = run.ledger.look_up(file)
        is_done = known.pages_done and not request.force
        if is_done and not (formats and Results(out, known.source).outdated_exports(formats)):
            summary.unchanged += known.pages_done
        else:
            yield file._replace(origin=replace(origin, sha256=known.sha256))


def _inspected(run: Run, file: File, answer: Answer[Document]) -> Document | None:
    """Enter what a worker found out in the run's account."""
    try:
        document = answer.result()
    except FileChangedError:
        run.put_off(file.origin.source)
        return None
    except UnreadableError as error:  # The worker hung or crashed, or the name is not to be had.
        try:
            document = jobs.unopened(run.request, file, None, str(error))
        except UnreadableError:
            document = Document(file, error=str(error))
    run.summary.unchanged += document.pages - len(document.wanted)
    if document.error:
        run.fail(document.file.origin, None, document.error)
        return document
    run.ledger.record(document)
    if document.stored:
        run.note_stored(document, document.stored)
    else:
        run.pages_left[document.source] = len(document.wanted)
    return document
