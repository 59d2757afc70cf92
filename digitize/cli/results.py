"""Commands that tend an output folder: `status` and `export`."""

from pathlib import Path

import click

from digitize.cli import options
from digitize.cli.terminal import complain_of, page_name, plain, print_failures, print_list
from digitize.errors import exit_status
from digitize.settings import FORMATS, parse_formats

commands = click.Group()


@commands.command()
@options.out
@click.option("--most", type=click.IntRange(1), default=20, help="The longest list to print.")
def status(out: Path, most: int) -> int:
    """Totals, the last run, and the pages that need a look."""
    from digitize.batch.status import status_of

    found = status_of(out, most)
    print(f"{found.documents} documents, {sum(found.counts.values())} pages: ", end="")
    print(", ".join(f"{count} {name}" for name, count in found.counts.items()))
    if last := found.last_run:
        print(plain(f"Last run: {last.started}, on {last.scans}, {last.outcome}: {last.counts()}"))
    print_failures(found.failures, most)
    print_list("Ink but no text", [page_name(*page) for page in found.no_text], most)
    for heading, names in last.notices().items() if last else ():
        print_list(heading, names, most)
    print_list(
        "Least confident",
        [f"{c:.2f}  {page_name(s, n)}" for c, s, n in found.least_confident],
        most,
    )
    return exit_status(found.failures)


@commands.command()
@options.out
@options.formats(",".join(FORMATS))
@options.workers
def export(out: Path, formats: str, workers: int | None) -> int:
    """Write searchable PDF, hOCR, ALTO and whole-document text from the stored results."""
    from digitize.batch.exporting import export_all

    count, problems = export_all(out, parse_formats(formats), workers)
    print(f"Documents whose exports were new or out of date: {count}")
    return complain_of(problems)
