"""Commands that use an output folder."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from digitize.cli import options
from digitize.cli.terminal import complain, page_name, plain, print_list
from digitize.errors import DigitizeError, PagesFailedError
from digitize.settings import FORMATS, parse_formats

commands = typer.Typer()
ALL_FORMATS = ",".join(FORMATS)


@commands.command()
def status(
    out: options.Out,
    most: Annotated[int, typer.Option(min=1, help="The longest list to print.")] = 20,
) -> None:
    """Totals, the last run, and the pages that need a look."""
    from digitize.archive.status import status_of

    found = status_of(out, most)
    print(f"{found.documents} documents, {sum(found.counts.values())} pages: ", end="")
    print(", ".join(f"{count} {name}" for name, count in found.counts.items()))
    if last := found.last_run:
        print(plain(f"Last run: {last.started}, on {last.scans}, {last.outcome}: {last.counts()}"))
    print_list(
        "Failed", [f"{page_name(f.source, f.page)}: {f.error}" for f in found.failures], most
    )
    print_list("Ink but no text", [page_name(*page) for page in found.no_text], most)
    for heading, names in last.notices().items() if last else ():
        print_list(heading, names, most)
    print_list(
        "Least confident",
        [f"{c:.2f}  {page_name(s, n)}" for c, s, n in found.least_confident],
        most,
    )
    raise typer.Exit(PagesFailedError.exit_status if found.failures else 0)


@commands.command()
def query(
    out: options.Out,
    sql: Annotated[str, typer.Argument(metavar="SQL", help="Over pages, lines, words and chars.")],
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """Run a DuckDB query over the results."""
    from digitize.archive.database import connect
    from digitize.cli import tabular

    if csv and json:
        raise DigitizeError("choose one of --csv and --json")
    with connect(out, sql) as db:
        show = tabular.print_csv if csv else tabular.print_json if json else tabular.print_table
        show(db.execute(sql))


@commands.command()
def search(
    out: options.Out,
    word: Annotated[str, typer.Argument(metavar="WORD", help="A word, part of one, or a phrase.")],
    fuzzy: Annotated[bool, typer.Option("--fuzzy", help="Allow for misread characters.")] = False,
) -> None:
    """Print each line that holds WORD, with its source and page."""
    from digitize.archive.search import search as find

    marked, found = "\x1b[1;31m{}\x1b[0m" if sys.stdout.isatty() else "«{}»", False
    for hit in find(out, word, fuzzy):
        parts = (plain(part.replace("\t", "  ")) for part in hit.parts)
        line = "".join(marked.format(part) if n % 2 else part for n, part in enumerate(parts))
        print(plain(hit.source) + " (replaced)" * hit.replaced, hit.page, line, sep="\t")
        found = True
    if not found:
        complain("No matches." if fuzzy else "No matches; --fuzzy allows for misread characters.")


@commands.command()
def report(out: options.Out, workers: options.Workers = None) -> None:
    """Write OUT/report/index.html, for looking over the pages and correcting them."""
    from digitize.report.build import build_report

    print(build_report(out, workers))


@commands.command()
def correct(
    out: options.Out,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Corrections saved from the report.")
    ],
) -> None:
    """Take in corrections. They outlast any later reading of the same scans."""
    from digitize.proofing.corrections import load_corrections
    from digitize.proofing.intake import take_in

    corrections = load_corrections(file)
    problems = list(take_in(out, corrections))
    print(f"Corrected lines taken in: {len(corrections)}")
    _finish(problems)


@commands.command()
def export(
    out: options.Out, formats: options.Formats = ALL_FORMATS, workers: options.Workers = None
) -> None:
    """Write searchable PDF, hOCR, ALTO and whole-document text from the stored results."""
    from digitize.export.everything import export_all

    count, problems = export_all(out, parse_formats(formats), workers)
    print(f"Documents whose exports were new or out of date: {count}")
    _finish(problems)


def _finish(problems: Iterable[str]) -> None:
    status = 0
    for problem in problems:
        complain(problem)
        status = PagesFailedError.exit_status
    raise typer.Exit(status)
