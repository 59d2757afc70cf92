"""Bring exports up to date: a run's, once its pages are read, or those of a whole folder."""

import logging
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from digitize.batch import jobs
from digitize.batch.batches import Batch, batches_of
from digitize.batch.executors import DOCUMENT_TIME_LIMIT, Executor, LocalExecutor
from digitize.batch.run import Run
from digitize.batch.summary import Failure
from digitize.errors import UnreadableError
from digitize.settings import USUAL_FORMATS
from digitize.store.folder import require_results
from digitize.store.results import Results, documents
from digitize.store.writing import writing

log = logging.getLogger(__name__)


def export_batches(run: Run) -> Iterator[Batch]:
    waiting = (document for _, (document, _) in sorted(run.to_export.items()))
    parts = ((each, range(1, each.pages + 1)) for each in waiting)
    return batches_of(parts, run.executor.slots, divide=False)


def export_batch(run: Run, batch: Batch) -> list[Failure]:
    failures, out = [], run.request.out
    calls = (
        (Results(out, document.source), run.to_export[document.source][1].outdated_exports)
        for document, _ in batch.parts
    )
    for (results, _), answer in run.executor.each(jobs.export, calls, DOCUMENT_TIME_LIMIT):
        document, stored = run.to_export[results.source]
        try:
            answer.result()
        except UnreadableError as error:
            failures.append(run.fail(document.file.origin, None, f"export failed: {error}"))
        else:
            run.note_done(document, stored)
    log.info("Exported %s", batch)
    return failures


def export_forms(out: Path, executor: Executor) -> Iterator[str]:
    """Renew the one table that each folder of forms has. Yields what went wrong."""
    if (out / "xlsx").is_dir():
        for _, answer in executor.each(jobs.export_forms, [(out,)], DOCUMENT_TIME_LIMIT):
            try:
                answer.result()
            except UnreadableError as error:
                yield str(error)


def export_all(out: Path, formats: tuple[str, ...], workers: int | None) -> tuple[int, list[str]]:
    """How many documents were written, and what went wrong with the others.

    With no `formats`: the usual ones, and any other that is there and out of date.
    """
    require_results(out)
    count, problems = 0, list[str]()

    def outdated(results: Results) -> list[str]:
        found = results.outdated_exports(formats or USUAL_FORMATS)
        return [kind for kind in found if kind in formats or not formats]

    with writing(out), closing(LocalExecutor(workers)) as executor:
        calls = (
            (results, kinds)
            for results, rows in documents(out.absolute(), problems.append)
            if any(row.status != "failed" for row in rows) and (kinds := outdated(results))
        )
        for (results, _), answer in executor.each(jobs.export, calls, DOCUMENT_TIME_LIMIT):
            try:
                answer.result()
                count += 1
            except UnreadableError as error:
                problems.append(f"{results.source}: {error}")
        problems += export_forms(out.absolute(), executor)
    return count, sorted(problems)
