"""Commands for looking over the pages and correcting them."""

from pathlib import Path

import click

from digitize.cli import options
from digitize.cli.terminal import complain, complain_of

commands = click.Group()


@commands.command()
@options.out
@click.option("--host", default="127.0.0.1", help="Listen here. 0.0.0.0 lets a team in.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="By default the last one used, or any free one."
)
def proof(out: Path, host: str, port: int | None) -> None:
    """Serve the proofreading desk, at the address that is printed."""
    from digitize.proofread.access import Door
    from digitize.proofread.server import serve

    def announce(door: Door) -> None:
        print(door.address, flush=True)
        complain("Anyone who has this address can read and edit the results. Ctrl-C stops.")

    serve(out, host, port, announce)


@commands.command()
@options.out
@options.workers
def report(out: Path, workers: int | None) -> int:
    """Write OUT/report/index.html, a read-only copy of the desk that works offline."""
    from digitize.proofread.report import build_report

    index, problems = build_report(out, workers)
    print(index)
    return complain_of(problems)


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
