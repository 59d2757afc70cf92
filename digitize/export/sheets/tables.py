"""A document's tables, a sheet for each, and the fields of its forms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count
from typing import Any

from digitize.export.book import Cell, Figure, Table, plain
from digitize.export.book.assembly import blocks_of
from digitize.export.sheets.workbook import Entry, Workbook, headings, new_workbook, share
from digitize.export.volume import Volume
from digitize.page import Page
from digitize.page.fields import fields_of

#: No leading zero, and shorter than a telephone number: anything else may be an identifier.
_AMOUNT = re.compile(r"(?:0|-?[1-9][0-9]{0,8}|-0(?=\.0*[1-9]))(\.[0-9]{1,6})?")
_FIELD_WIDTHS = (0, 30, 40, 10)


def write_tables(volume: Volume) -> None:
    with new_workbook(volume.results.whole("xlsx"), in_memory=volume.is_short) as workbook:
        gaps = [headings("page", "not read")]
        for block in blocks_of(_writing_fields(volume.pages(), workbook), volume.hyphens):
            if isinstance(block, Table) and not block.is_form:
                first, last = block.pages
                name = f"Page {first}" if first == last else f"Pages {first}-{last}"
                columns = map(_entries, zip(*block.rows, strict=True))
                workbook.table(name, list(zip(*columns, strict=True)), headed=False)
            elif isinstance(block, Figure) and block.kind == "failed" and block.page.error:
                gaps.append([Entry(block.page.number), Entry(block.page.error)])
        if gaps[1:]:
            workbook.table("Not read", gaps)
        if not workbook:
            workbook.table("No tables", [[Entry("No table or form was found.")]], headed=False)


def _writing_fields(pages: Iterable[Page], workbook: Workbook) -> Iterator[Page]:
    sheet: Any = None
    rows = count(1)
    for page in pages:
        for field in fields_of(page):
            if not sheet:
                sheet = workbook.sheet("Fields", _FIELD_WIDTHS)
                workbook.write_row(sheet, 0, headings("page", "label", "value", "confidence"), True)
            named = Entry(page.number), Entry(field.label)
            value = Entry(field.value, field.confidence)
            workbook.write_row(sheet, next(rows), [*named, value, share(field.confidence)])
        yield page


def _entries(column: Sequence[Cell]) -> list[Entry]:
    """Numbers only if all below its heading are amounts of one form, so that a sum misses none."""
    texts = [plain(cell.text) for cell in column]
    amounts = [_AMOUNT.fullmatch(text) for text in texts]
    headed = not re.fullmatch(r"[\d\W]+", texts[0])
    filled = [amount for text, amount in zip(texts, amounts, strict=True) if text.strip("-–—")]
    body = filled[1:] if headed and texts[0].strip("-–—") else filled
    numeric = all(body) and len({len(amount[1] or "") for amount in body if amount}) == 1
    return [
        Entry(Decimal(text) if numeric and amount else text, cell.confidence)
        for cell, text, amount in zip(column, texts, amounts, strict=True)
    ]
