"""Commands that tend an output folder: `status` and `export`."""

from pathlib import Path

import click

from digitize.cli import options
from digitize.cli.terminal import complain_of
from digitize.errors import exit_status
from digitize.settings import USUAL_FORMATS, parse_formats

commands = click.Group()


@commands.command()
@options.out
@click.option("--most", type=click.IntRange(1), default=20, help="The longest list to print.")
def status(out: Path, most: int) -> int:
    """Totals, the last run, and the pages that need a look."""
    from digitize.batch.status import status_of

    found = status_of(out, most)
    print(*found.lines(most), sep="\n")
    return exit_status(found.failures or found.damaged)


@commands.command()
@options.out
@options.formats(f"{','.join(USUAL_FORMATS)}, and any other that is out of date")
@options.workers
def export(out: Path, formats: str, workers: int | None) -> int:
    """Write searchable PDFs, books, spreadsheets and XML from the stored results."""
    from digitize.batch.exporting import export_all

    count, problems = export_all(out, parse_formats(formats), workers)
    print(f"Documents whose exports were new or out of date: {count}")
    return complain_of(problems)
