"""The flow's tasks. Each has many pages, since Prefect's cost for a task is near a page's."""

import html
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from prefect import State, Task, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Cancelled, Failed

from digitize.batch import exporting, finishing, planning, reading
from digitize.batch.batches import Batch
from digitize.batch.run import Run
from digitize.batch.summary import Failure
from digitize.batch.workers import StoppedError
from digitize.errors import PagesFailedError

MOST_FAILURES_SHOWN = 500


def _step(name: str, run_name: str) -> Callable[[Callable[..., Any]], Task[..., Any]]:
    def as_task(function: Callable[..., Any]) -> Task[..., Any]:
        @task(name=name, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)
        @wraps(function)
        def step(run: Run, *arguments: Any) -> Any:
            try:
                with run.step():
                    return function(run, *arguments)
            except StoppedError:
                return Cancelled()

        return step

    return as_task


@_step("plan", "plan")
def plan(run: Run) -> list[Batch]:
    """Find the files, see what changed, and share the pages out among batches."""
    return planning.plan(run)


@_step("read pages", "read {batch}")
def read_pages(run: Run, batch: Batch) -> State[Any] | None:
    return _failed_if_new(reading.read_batch(run, batch))


@_step("export", "export {batch}")
def export(run: Run, batch: Batch) -> State[Any] | None:
    return _failed_if_new(exporting.export_batch(run, batch))


@_step("report", "report")
def report(run: Run) -> None:
    finishing.finish(run)
    if failures := sorted(run.summary.failures, key=lambda failure: failure.known):
        rows = [
            {
                "source": _plain(f.source),
                "page": f.page,
                "new": not f.known,
                "error": _plain(f.error),
            }
            for f in failures[:MOST_FAILURES_SHOWN]
        ]
        create_table_artifact(rows, "failed-pages", f"{len(failures)} failed pages")


def _failed_if_new(failures: Sequence[Failure]) -> State[Any] | None:
    if new := [failure for failure in failures if not failure.known]:
        message = f"{len(new)} failed, such as {new[0]}"
        return Failed(message=message, data=PagesFailedError(message))
    return None


def _plain(text: str) -> str:
    """Prefect's UI may show a table's cells as Markdown."""
    return re.sub(r"([\[\]`*])", r"\\\1", html.escape(text, quote=False))
