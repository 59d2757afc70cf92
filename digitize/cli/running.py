"""Commands that read a folder: `run` and `nightly`."""

import os
from contextlib import suppress
from typing import Any

import click

from digitize.batch.process import use_one_thread
from digitize.cli import options
from digitize.cli.interrupts import INTERRUPTED, loading
from digitize.cli.terminal import complain
from digitize.errors import exit_status

commands = click.Group()


@commands.command()
@options.running
@options.keep_scans(False)
@click.option("--force", is_flag=True, help="Read unchanged pages again.")
def run(**request: Any) -> int:
    """Read every new page under SCANS into OUT, as a Prefect flow."""
    use_one_thread()
    # Logs still reach Prefect's UI; only its copy on the terminal is turned off.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with loading():
        from digitize.batch.request import Request

        checked = Request(**request).checked()
        from digitize.batch.summary import NewFailuresError
        from digitize.cli.progress import progress_bar
        from digitize.flows.folder import digitize_folder, parameters_of

    with progress_bar():
        state = digitize_folder(**parameters_of(checked), return_state=True)
    if state.is_cancelled():
        complain(f"digitize: {state.message}")
        return INTERRUPTED
    try:
        summary = state.result()
    except NewFailuresError as error:
        summary = error.summary
    print(*summary.lines(), sep="\n")
    return exit_status(summary.failures)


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
@click.option("--notify", metavar="URL", help="Send each run's summary to this Apprise URL.")
def nightly(
    cron: str, timezone: str | None, now: bool, port: int, notify: str | None, **request: Any
) -> None:
    """Run on a schedule until stopped, with Prefect's UI for its history."""
    with loading():
        from digitize.batch.request import Request

        checked = Request(**request).checked()
        from digitize.flows.schedule import serve

    with suppress(KeyboardInterrupt):
        serve(checked, cron, timezone, now, port, notify)
