"""The `digitize` command. Each command imports what it needs when it runs, to start quickly."""

import os
import signal
import sys

import typer

from digitize.cli import reading, results, running, training
from digitize.cli.terminal import complain
from digitize.errors import DigitizeError
from digitize.process import tune_memory

app = typer.Typer(
    help="Read scans of printed Hindi, Marathi, Sanskrit and Nepali into text and Parquet.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _module in (running, reading, results, training):
    app.add_typer(_module.commands)


def main() -> None:
    # Recognised text is UTF-8 whatever the locale, and file names need not be.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    tune_memory()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except (DigitizeError, OSError) as error:
        complain(f"digitize: {error}")
        status = getattr(error, "exit_status", DigitizeError.exit_status)
    except SystemExit as stop:
        status = int(stop.code or 0)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # Everything is written and stopped; unloading the libraries takes a second.
