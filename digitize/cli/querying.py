"""Commands that ask questions of an output folder: `query` and `search`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

import click

from digitize.cli import options
from digitize.cli.terminal import complain, complain_of, plain
from digitize.errors import DigitizeError

T = TypeVar("T")
#: So many copies take a few seconds, which would not repay the start of worker processes.
FEW_COPIES = 8

commands = click.Group()


@commands.command()
@options.out
@click.argument("sql", help="Over pages, regions, lines, words, chars and fields.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@click.option("--json", is_flag=True, help="Print a JSON array.")
def query(out: Path, sql: str, csv: bool, json: bool) -> int:
    """Run a DuckDB query over the results."""
    from digitize.cli import tabular
    from digitize.store.database import connect
    from digitize.store.index import damaged

    if csv and json:
        raise DigitizeError("choose one of --csv and --json")
    with connect(out, sql, _on_every_core) as db:
        show = tabular.print_csv if csv else tabular.print_json if json else tabular.print_table
        show(db.execute(sql))
    return complain_of(damaged(out))


def _on_every_core(function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """For the copies of a large archive that has none."""
    if len(calls := list(calls)) <= FEW_COPIES:
        return starmap(function, calls)
    from digitize.batch.executors import default_workers, each_in_workers

    workers = min(default_workers(), len(calls))
    return (answer.result() for _, answer in each_in_workers(function, calls, workers))


@commands.command()
@options.out
@click.argument("word", help="A word, part of one, or a phrase.")
@click.option("--fuzzy", is_flag=True, help="Allow for misread characters.")
def search(out: Path, word: str, fuzzy: bool) -> int:
    """Print each line that holds WORD, with its source and page."""
    from digitize.store.index import damaged
    from digitize.store.search import search as find

    marked, found = "\x1b[1;31m{}\x1b[0m" if sys.stdout.isatty() else "«{}»", False
    for hit in find(out, word, fuzzy):
        parts = [plain(part.replace("\t", "  ")) for part in hit.parts]
        parts[1::2] = map(marked.format, parts[1::2])
        name = plain(hit.source) + " (replaced)" * hit.replaced
        sys.stdout.write(f"{name}\t{hit.page}\t{''.join(parts)}\n")
        found = True
    if not found:
        complain("No matches." if fuzzy else "No matches; --fuzzy allows for misread characters.")
    return complain_of(damaged(out))
