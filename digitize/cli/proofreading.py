"""Commands for looking over the pages and correcting them."""

from pathlib import Path

import click

from digitize.cli import options
from digitize.cli.terminal import complain, complain_of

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
@click.argument("file", type=options.PATH, help="A file of corrections, or a folder of them.")
def correct(out: Path, file: Path) -> int:
    """Take in corrections. They outlast any later reading of the same scans."""
    from digitize.proofread.importing import take_in

    outcome = take_in(out, file)
    print(f"Corrected lines taken in: {outcome.new}")
    if outcome.known:
        print(f"Taken in before, and passed over: {outcome.known}")
    for notice in outcome.overruled:
        complain(notice)
    return complain_of(outcome.problems)
