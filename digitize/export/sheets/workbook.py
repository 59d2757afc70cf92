"""A spreadsheet in which text stays text, written a row at a time."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from functools import cache
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import xlsxwriter

from digitize.atomic import replacing
from digitize.errors import UnreadableError

#: A cell that is less sure than this is tinted, for a clerk to check.
SURE = 0.9
UNSURE_TINT = "#FFF2CC"
#: Of a column, in characters.
NARROWEST, WIDEST = 8, 50


class Entry(NamedTuple):
    value: str | int | Decimal | None
    confidence: float = 1.0


class Workbook:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self._book = book
        self._style = cache(self._new_style)

    def __bool__(self) -> bool:
        return bool(self._book.worksheets())

    def sheet(self, name: str, widths: Iterable[int]) -> Any:
        sheet = self._book.add_worksheet(unused(name, self._book.sheetnames))
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(max(width + 2, NARROWEST), WIDEST))
        return sheet

    def table(self, name: str, rows: Sequence[Sequence[Entry]], headed: bool = True) -> None:
        columns = zip(*rows, strict=True)
        sheet = self.sheet(name, (max(len(str(e.value or "")) for e in c) for c in columns))
        sheet.freeze_panes(int(headed), 0)
        for number, row in enumerate(rows):
            self.write_row(sheet, number, row, bold=headed and not number)
        # Each sheet's rows wait in a file, and a long book would use up the process's handles.
        if self._book.constant_memory:
            sheet._opt_close()

    def write_row(self, sheet: Any, row: int, entries: Iterable[Entry], bold: bool = False) -> None:
        for column, (value, confidence) in enumerate(entries):
            unsure = confidence < SURE
            if isinstance(value, int | Decimal):
                shape = re.sub(r"\d", "0", re.sub(r"^-?\d+", "0", str(value)))
                refused = sheet.write_number(row, column, value, self._style(shape, unsure, bold))
            elif not value:
                refused = sheet.write_blank(row, column, None, self._style("@", unsure, bold))
            elif value.startswith("<r>"):  # XlsxWriter would take it for its own XML.
                style = self._style("@", unsure, bold)
                refused = sheet.write_rich_string(row, column, *value[:2], value[2:], style)
            else:
                refused = sheet.write_string(row, column, value, self._style("@", unsure, bold))
            if refused:
                raise UnreadableError(f"row {row + 1} of {sheet.name} is past a sheet's limits")

    def _new_style(self, shape: str, unsure: bool, bold: bool) -> Any:
        style = {"num_format": shape, "bold": bold, "text_wrap": True, "valign": "top"}
        return self._book.add_format(style | ({"bg_color": UNSURE_TINT} if unsure else {}))


@contextmanager
def new_workbook(target: Path, in_memory: bool = False) -> Iterator[Workbook]:
    with replacing(target) as temporary, ExitStack() as stack:
        options: dict[str, object] = {"in_memory": in_memory, "use_zip64": True}
        if not in_memory:
            # The rows wait in a folder that only this user reads, and that goes whatever happens.
            scratch = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            options |= {"constant_memory": True, "tmpdir": scratch}
        with xlsxwriter.Workbook(temporary, options) as book:
            yield Workbook(book)


def unused(name: str, taken: Container[str]) -> str:
    """A name that is taken gets a number."""
    names = chain([name], (f"{name} ({n})" for n in count(2)))
    return next(free for free in names if free not in taken)


def headings(*names: str) -> list[Entry]:
    return list(map(Entry, names))


def share(confidence: float) -> Entry:
    """Rounded down, so that what is tinted never shows as sure."""
    return Entry(Decimal(int(confidence * 1000 + 1e-3)).scaleb(-3), confidence)
