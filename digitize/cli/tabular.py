"""A query's answer as a table, CSV or JSON."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterator
from itertools import count
from typing import Any

from duckdb import DuckDBPyConnection

from digitize.cli.terminal import complain, plain

MOST_TABLE_ROWS, WIDEST_CELL = 1000, 200
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def print_table(answer: DuckDBPyConnection) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in _columns(answer):
        table.add_column(Text(plain(name)), overflow="fold")
    rows = answer.fetchmany(MOST_TABLE_ROWS + 1)
    for row in rows[:MOST_TABLE_ROWS]:
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)
    if len(rows) > MOST_TABLE_ROWS:
        complain(
            f"Only the first {MOST_TABLE_ROWS} rows are shown; --csv and --json print them all."
        )


def print_csv(answer: DuckDBPyConnection) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    writer = csv.writer(sys.stdout)
    for rows in ([_columns(answer)], _rows(answer)):
        writer.writerows(
            ["'" + v if isinstance(v, str) and _FORMULA.match(v) else v for v in row]
            for row in rows
        )


def print_json(answer: DuckDBPyConnection) -> None:
    opening, columns = "[\n", _distinct(_columns(answer))
    for row in _rows(answer):
        values = (None if isinstance(v, float) and not math.isfinite(v) else v for v in row)
        record = dict(zip(columns, values, strict=True))
        print(opening, json.dumps(record, ensure_ascii=False, default=str), sep="", end="")
        opening = ",\n"
    print("[]" if opening == "[\n" else "\n]")


def _columns(answer: DuckDBPyConnection) -> list[str]:
    return [column[0] for column in answer.description or ()]


def _distinct(names: list[str]) -> list[str]:
    """A name that comes again is numbered: text, text_1."""
    distinct: list[str] = []
    for name in names:
        if name in distinct:
            numbered = (f"{name}_{number}" for number in count(1))
            name = next(other for other in numbered if other not in (*names, *distinct))
        distinct.append(name)
    return distinct


def _rows(answer: DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := answer.fetchmany(2048):
        yield from rows


def _cell(value: object) -> str:
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else plain(value)
    return text if len(text) <= WIDEST_CELL else text[:WIDEST_CELL] + "…"
