"""Commands that read a folder: `run` and `nightly`."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from digitize.cli import options
from digitize.cli.terminal import page_name, print_list
from digitize.errors import PagesFailedError
from digitize.process import use_one_thread
from digitize.settings import PAGE_TIME_LIMIT, Settings

if TYPE_CHECKING:
    from digitize.batch.summary import Summary

commands = typer.Typer()


@commands.command()
def run(
    scans: options.Scans,
    out: options.Out,
    recognizer: options.Recognizer = None,
    layout: options.Layouts = Settings.layout,
    only: options.Only = "",
    pdf_renderer: options.Renderer = Settings.pdf_renderer,
    workers: options.Workers = None,
    dask: options.Dask = None,
    force: Annotated[bool, typer.Option("--force", help="Read unchanged pages again.")] = False,
    keep_scans: options.KeepScans = False,
    time_limit: options.TimeLimit = PAGE_TIME_LIMIT,
    formats: options.Formats = "",
) -> None:
    """Read every new page under SCANS into OUT, as a Prefect flow."""
    _quieten_libraries()
    from digitize.batch.request import Request
    from digitize.batch.run import Run

    settings = Settings(recognizer, layout, only, pdf_renderer)
    request = Request(scans, out, settings, workers, dask, force, keep_scans, time_limit, formats)
    with Run(request) as job, _progress_bar(job.summary):
        from digitize.flows import folder, server

        Run.handed_over.set(job)
        with server.prefect_api(), suppress(PagesFailedError):
            folder.digitize_folder(**folder.parameters_of(job.request))
    print_summary(job.summary)
    raise typer.Exit(PagesFailedError.exit_status if job.summary.failures else 0)


@commands.command()
def nightly(
    scans: options.Scans,
    out: options.Out,
    cron: Annotated[str, typer.Option(help="When to run.")] = "0 2 * * *",
    timezone: Annotated[
        str | None, typer.Option(help="Such as Asia/Kolkata. By default, this machine's.")
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Also run at once.")] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Of the Prefect server that it starts.")
    ] = 4200,
    recognizer: options.Recognizer = None,
    layout: options.Layouts = Settings.layout,
    only: options.Only = "",
    pdf_renderer: options.Renderer = Settings.pdf_renderer,
    workers: options.Workers = None,
    dask: options.Dask = None,
    keep_scans: options.KeepScans = True,
    time_limit: options.TimeLimit = PAGE_TIME_LIMIT,
    formats: options.Formats = "",
) -> None:
    """Run on a schedule until stopped, with Prefect's UI for its history."""
    from digitize.batch.request import Request

    settings = Settings(recognizer, layout, only, pdf_renderer)
    request = Request(
        scans, out, settings, workers, dask, False, keep_scans, time_limit, formats
    ).checked()
    from digitize.flows.schedule import serve

    with suppress(KeyboardInterrupt):
        serve(request, cron, timezone, now, port)


def print_summary(summary: "Summary") -> None:
    rate = summary.done / max(summary.seconds, 1e-3)
    print(f"Pages: {summary.counts()}, in {summary.seconds:.1f} s ({rate:.1f} a second)")
    print_list("Failed", [f"{page_name(f.source, f.page)}: {f.error}" for f in summary.failures])
    for heading, names in summary.notices().items():
        print_list(heading, names)


def _quieten_libraries() -> None:
    use_one_thread()
    # Logs still reach Prefect's UI; only its copy on the terminal is turned off.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


@contextmanager
def _progress_bar(summary: "Summary") -> Iterator[None]:
    from rich import progress
    from rich.console import Console

    console, ended = Console(stderr=True), threading.Event()
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "pages, {task.fields[rate]:.1f} a second,",
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    pages = bar.add_task("", rate=0.0)

    def follow() -> None:
        while not ended.wait(0.25):
            rate = bar.tasks[0].speed or 0.0
            bar.update(
                pages, total=summary.expected, completed=summary.done, rate=rate, refresh=True
            )

    with bar:
        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
