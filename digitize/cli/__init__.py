"""The `digitize` command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import os
import sys
from contextlib import suppress

import click

from digitize.batch.process import tune_memory
from digitize.cli import options, proofreading, querying, reading, results, running, training
from digitize.cli.interrupts import INTERRUPTED, catch_interrupts, interrupted
from digitize.cli.terminal import complain
from digitize.errors import DigitizeError

app = click.CommandCollection(
    "digitize",
    [module.commands for module in (running, reading, results, querying, proofreading, training)],
    help="Read scans of Hindi, Marathi, Sanskrit and Nepali into text and Parquet.",
    context_settings={"show_default": True, "max_content_width": 100},
)
click.version_option(package_name="devanagari-digitize")(app)
for command in (app, *(each for group in app.sources for each in group.commands.values())):
    options.verbose(command)


def main() -> None:
    # Recognised text is UTF-8 whatever the locale, and file names need not be.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    tune_memory()
    catch_interrupts()
    status = 1

    @atexit.register  # Before any library's handler, and so run after them all.
    def exit_at_once() -> None:
        """Unloading the libraries would take a second."""
        with suppress(OSError):  # Whatever was reading the output has gone.
            sys.stdout.flush()
        os._exit(status)

    status = _exit_status()


def _exit_status() -> int:
    """Run the command, which returns its status or raises what stopped it."""
    try:
        return int(app.main(prog_name=app.name, standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except BaseException as error:
        if interrupted.is_set():
            return INTERRUPTED
        if not isinstance(error, DigitizeError | OSError):
            raise
        complain(f"digitize: {error}")
        return getattr(error, "exit_status", DigitizeError.exit_status)
