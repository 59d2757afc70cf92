"""Commands for looking over the pages and correcting them."""

from pathlib import Path

import click

from digitize.cli import options
from digitize.cli.terminal import complain_of

commands = click.Group()


@commands.command()
@options.out
@options.workers
def report(out: Path, workers: int | None) -> None:
    """Write OUT/report/index.html, for looking over the pages and correcting them."""
    from digitize.proofread.report import build_report

    print(build_report(out, workers))


@commands.command()
@options.out
@click.argument("file", type=options.PATH, help="Corrections saved from the report.")
def correct(out: Path, file: Path) -> int:
    """Take in corrections. They outlast any later reading of the same scans."""
    from digitize.proofread.importing import take_in
    from digitize.store.corrections import load_corrections

    corrections = load_corrections(file)
    problems = list(take_in(out, corrections))
    print(f"Corrected lines taken in: {len(corrections)}")
    return complain_of(problems)
