"""Commands that read a folder: `run` and `nightly`."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from digitize.batch.process import do_without_pandas, use_one_thread
from digitize.cli import options
from digitize.cli.terminal import print_failures, print_list
from digitize.errors import PagesFailedError, exit_status

if TYPE_CHECKING:
    from digitize.batch.run import Run
    from digitize.batch.summary import Summary

#: Seconds that an interrupted run gives its flow, to tell Prefect so.
LAST_WORDS = 0.7

commands = click.Group()


@commands.command()
@options.running
@options.keep_scans(False)
@click.option("--force", is_flag=True, help="Read unchanged pages again.")
def run(**request: Any) -> int:
    """Read every new page under SCANS into OUT, as a Prefect flow."""
    use_one_thread()
    do_without_pandas()
    from concurrent.futures import ThreadPoolExecutor, wait

    from digitize.batch.request import Request
    from digitize.batch.run import Run
    from digitize.cli.progress import progress_bar

    with Run(Request(**request)) as job, progress_bar(job.summary):
        # In a thread of its own, since an interrupt that lands in Prefect's imports can be lost.
        flow = ThreadPoolExecutor(1).submit(_follow_with_flow, job)
        try:
            flow.result()
        except KeyboardInterrupt:
            job.stop()
            wait([flow], LAST_WORDS)
            raise
    _print_summary(job.summary)
    return exit_status(job.summary.failures)


@commands.command()
@options.running
@options.keep_scans(True)
@click.option("--cron", default="0 2 * * *", help="When to run.")
@click.option("--timezone", help="Such as Asia/Kolkata. By default, this machine's.")
@click.option("--now", is_flag=True, help="Also run at once.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=4200,
    help="Of the Prefect server that it starts.",
)
def nightly(cron: str, timezone: str | None, now: bool, port: int, **request: Any) -> None:
    """Run on a schedule until stopped, with Prefect's UI for its history."""
    from digitize.batch.request import Request

    checked = Request(**request).checked()
    from digitize.flows.schedule import serve

    with suppress(KeyboardInterrupt):
        serve(checked, cron, timezone, now, port)


def _follow_with_flow(job: "Run") -> None:
    # Logs still reach Prefect's UI; only its copy on the terminal is turned off.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    from digitize.flows import folder, server

    job.handed_over.set(job)
    with server.prefect_api(), suppress(PagesFailedError):
        folder.digitize_folder(**folder.parameters_of(job.request))


def _print_summary(summary: "Summary") -> None:
    rate = summary.done / max(summary.seconds, 1e-3)
    print(f"Pages: {summary.counts()}, in {summary.seconds:.1f} s ({rate:.1f} a second)")
    print_failures(summary.failures)
    for heading, names in summary.notices().items():
        print_list(heading, names)
