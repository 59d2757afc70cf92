"""`digitize export`: bring every document's exports up to date."""

from pathlib import Path

from digitize.batch.executors import each_in_workers
from digitize.errors import UnreadableError
from digitize.store.folder import locked, require_results
from digitize.store.results import documents


def export_all(out: Path, formats: tuple[str, ...], workers: int | None) -> tuple[int, list[str]]:
    """How many documents were written, and what went wrong with the others."""
    require_results(out)
    count, problems = 0, []
    with locked(out):
        orders = (
            (results, outdated)
            for results, rows in documents(out.absolute())
            if rows[0].page
            and (outdated := [f for f in results.outdated_exports(formats) if f in formats])
        )
        for (results, _), answer in each_in_workers(
            "export.exports:export_document", orders, workers
        ):
            try:
                answer.result()
                count += 1
            except UnreadableError as error:
                problems.append(f"{results.source}: {error}")
    return count, problems
