"""Commands that use an output folder."""

import sys
from pathlib import Path

import click

from digitize.batch.process import do_without_pandas
from digitize.cli import options
from digitize.cli.terminal import complain, page_name, plain, print_failures, print_list
from digitize.errors import DigitizeError, exit_status
from digitize.settings import FORMATS, parse_formats

commands = click.Group()


@commands.command()
@options.out
@click.option("--most", type=click.IntRange(1), default=20, help="The longest list to print.")
def status(out: Path, most: int) -> int:
    """Totals, the last run, and the pages that need a look."""
    do_without_pandas()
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
@click.argument("sql", help="Over pages, lines, words and chars.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@click.option("--json", is_flag=True, help="Print a JSON array.")
def query(out: Path, sql: str, csv: bool, json: bool) -> None:
    """Run a DuckDB query over the results."""
    do_without_pandas()
    from digitize.cli import tabular
    from digitize.store.database import connect

    if csv and json:
        raise DigitizeError("choose one of --csv and --json")
    with connect(out, sql) as db:
        show = tabular.print_csv if csv else tabular.print_json if json else tabular.print_table
        show(db.execute(sql))


@commands.command()
@options.out
@click.argument("word", help="A word, part of one, or a phrase.")
@click.option("--fuzzy", is_flag=True, help="Allow for misread characters.")
def search(out: Path, word: str, fuzzy: bool) -> None:
    """Print each line that holds WORD, with its source and page."""
    do_without_pandas()
    from digitize.store.search import search as find

    marked, found = "\x1b[1;31m{}\x1b[0m" if sys.stdout.isatty() else "«{}»", False
    for hit in find(out, word, fuzzy):
        parts = (plain(part.replace("\t", "  ")) for part in hit.parts)
        line = "".join(marked.format(part) if n % 2 else part for n, part in enumerate(parts))
        print(plain(hit.source) + " (replaced)" * hit.replaced, hit.page, line, sep="\t")
        found = True
    if not found:
        complain("No matches." if fuzzy else "No matches; --fuzzy allows for misread characters.")


@commands.command()
@options.out
@options.workers
def report(out: Path, workers: int | None) -> None:
    """Write OUT/report/index.html, for looking over the pages and correcting them."""
    do_without_pandas()
    from digitize.proofread.report import build_report

    print(build_report(out, workers))


@commands.command()
@options.out
@click.argument("file", type=options.PATH, help="Corrections saved from the report.")
def correct(out: Path, file: Path) -> int:
    """Take in corrections. They outlast any later reading of the same scans."""
    do_without_pandas()
    from digitize.proofread.importing import take_in
    from digitize.store.corrections import load_corrections

    corrections = load_corrections(file)
    problems = list(take_in(out, corrections))
    print(f"Corrected lines taken in: {len(corrections)}")
    return _complain_of(problems)


@commands.command()
@options.out
@options.formats(",".join(FORMATS))
@options.workers
def export(out: Path, formats: str, workers: int | None) -> int:
    """Write searchable PDF, hOCR, ALTO and whole-document text from the stored results."""
    do_without_pandas()
    from digitize.batch.exporting import export_all

    count, problems = export_all(out, parse_formats(formats), workers)
    print(f"Documents whose exports were new or out of date: {count}")
    return _complain_of(problems)


def _complain_of(problems: list[str]) -> int:
    for problem in problems:
        complain(problem)
    return exit_status(problems)
