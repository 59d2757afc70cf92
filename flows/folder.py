"""The main job as a flow. Its tasks are coarse: Prefect's cost for a task is near a page's."""

import html
import re
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.artifacts import (
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)
from prefect.cache_policies import NO_CACHE

from digitize.batch.request import Request
from digitize.batch.run import Run
from digitize.batch.summary import Summary
from digitize.errors import PagesFailedError
from digitize.ingest.names import file_name, source_name
from digitize.settings import PAGE_TIME_LIMIT, Layout, PdfRenderer, Settings

#: Seconds between updates of the progress shown in Prefect.
REPORT_EVERY = 10.0
MOST_FAILURES_SHOWN = 500


@flow(name="digitize", persist_result=False)
def digitize_folder(
    scans: Path,
    out: Path,
    recognizer: str | None = None,
    layout: Layout = Settings.layout,
    only: str = "",
    pdf_renderer: PdfRenderer = Settings.pdf_renderer,
    workers: int | None = None,
    dask: str | None = None,
    force: bool = False,
    keep_scans: bool = False,
    time_limit: float = PAGE_TIME_LIMIT,
    formats: str = "",
) -> Summary:
    """Read every page under `scans` into `out`. The run fails, at its end, if any page did."""
    scans, out = (Path(file_name(str(path))) for path in (scans, out))
    request = Request(**locals())
    started = Run.handed_over.get()
    with nullcontext(started) if started else Run(request) as run:
        read_pages(run)
    report(run.summary)
    if run.summary.failures:
        raise PagesFailedError(f"Pages: {run.summary.counts()}")
    return run.summary


def parameters_of(request: Request) -> dict[str, Any]:
    parameters = vars(request)
    # Parameters travel as JSON, which cannot hold a name that is not UTF-8.
    return parameters | {name: source_name(str(parameters[name])) for name in ("scans", "out")}


@task(name="read pages", cache_policy=NO_CACHE)
def read_pages(run: Run) -> None:
    progress = create_progress_artifact(0, description="Pages read")
    while not run.wait(REPORT_EVERY):
        share = run.summary.done / max(run.summary.expected, run.summary.done, 1)
        update_progress_artifact(progress, 100 * share)  # type: ignore[arg-type]
    update_progress_artifact(progress, 100)  # type: ignore[arg-type]


@task(name="report", cache_policy=NO_CACHE)
def report(summary: Summary) -> None:
    logger = get_run_logger()
    logger.info("Pages: %s", summary.counts())
    for heading, names in summary.notices().items():
        logger.warning("%s: %d, such as %r", heading, len(names), names[0])
    if summary.failures:
        rows = [
            {"source": _plain(failure.source), "page": failure.page, "error": _plain(failure.error)}
            for failure in summary.failures[:MOST_FAILURES_SHOWN]
        ]
        create_table_artifact(rows, "failed-pages", f"{len(summary.failures)} failed pages")


def _plain(text: str) -> str:
    """Prefect's UI may show a table's cells as Markdown."""
    return re.sub(r"([\[\]`*])", r"\\\1", html.escape(text, quote=False))
