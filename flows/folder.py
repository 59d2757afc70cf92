"""The main job as a flow: plan, read the pages in batches, export, and report."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from digitize.flows.api import FlowWithApi
from digitize.flows.history import close_killed_run
from digitize.flows.served import notify, refuse_other_folders
from digitize.flows.tasks import export, plan, read_pages, report
from digitize.flows.watch import Watch
from prefect import State
from prefect.context import FlowRunContext
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run
from prefect.states import Cancelled, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from digitize.batch.exporting import export_batches
from digitize.batch.process import is_verbose, start_log
from digitize.batch.request import Request
from digitize.batch.run import Run
from digitize.batch.summary import NewFailuresError, Summary
from digitize.batch.workers import StoppedError
from digitize.ingest.names import file_name, source_name
from digitize.settings import PAGE_TIME_LIMIT, Layout, PdfRenderer, Settings

# Prefect files each record under the task that logged it, and complains of one outside a flow.
_to_prefect = APILogHandler()
_to_prefect.addFilter(lambda _: FlowRunContext.get() is not None)
logging.getLogger("digitize.batch").addHandler(_to_prefect)
logging.getLogger("digitize.batch").setLevel(logging.DEBUG if is_verbose() else logging.INFO)


@partial(
    FlowWithApi,
    name="digitize",
    persist_result=False,
    task_runner=ThreadPoolTaskRunner(),
    on_completion=[notify],
    on_failure=[notify],
    on_cancellation=[notify],
    on_crashed=[notify],
)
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
) -> Summary | State[Any]:
    """Read every page under `scans` into `out`. It fails, at its end, if a page newly did."""
    scans, out = (Path(file_name(str(path))) for path in (scans, out))
    request = Request(**locals())
    start_log()
    refuse_other_folders(request)
    request = request.checked()
    close_killed_run(request.out)
    try:
        with Run(request, flow_run.id) as run:
            watch = Watch(run)
            batches = watch.one(plan)
            watch.each(read_pages, batches)
            watch.each(export, export_batches(run))
            watch.one(report)
    except StoppedError:
        return Cancelled(message="The run was cancelled; the pages that it had read are kept.")
    watch.wait_until_recorded()
    if run.summary.new_failures:
        error = NewFailuresError(f"Pages: {run.summary.counts()}")
        error.summary = run.summary
        return Failed(message=str(error), data=error)  # Raising it would log a traceback.
    return run.summary


def parameters_of(request: Request) -> dict[str, Any]:
    parameters = vars(request)
    # Parameters travel as JSON, which cannot hold a name that is not UTF-8.
    return parameters | {name: source_name(str(parameters[name])) for name in ("scans", "out")}
