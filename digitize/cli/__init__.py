"""The `digitize` command. Each command imports what it needs when it runs, to start quickly."""

import signal
import sys

import click

from digitize.batch.process import exit_at_once, tune_memory
from digitize.cli import proofreading, querying, reading, results, running, training
from digitize.cli.terminal import complain
from digitize.errors import DigitizeError

INTERRUPTED = 130

app = click.CommandCollection(
    "digitize",
    [module.commands for module in (running, reading, results, querying, proofreading, training)],
    help="Read scans of printed Hindi, Marathi, Sanskrit and Nepali into text and Parquet.",
    context_settings={"show_default": True, "max_content_width": 100},
)


def main() -> None:
    # Recognised text is UTF-8 whatever the locale, and file names need not be.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    tune_memory()
    exit_at_once(_exit_status())


def _exit_status() -> int:
    """Run the command, which returns its status or raises what stopped it."""
    signals = []

    def interrupt(number: int, _frame: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    try:
        return int(app.main(prog_name=app.name, standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except BaseException as error:
        if signals:  # A library that is loading may turn an interrupt into any other error.
            return INTERRUPTED
        if not isinstance(error, DigitizeError | OSError):
            raise
        complain(f"digitize: {error}")
        return getattr(error, "exit_status", DigitizeError.exit_status)
