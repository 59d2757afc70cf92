"""Set a form's fields, row by row, among the rest of its page."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from digitize import script
from digitize.ocr.forms.blanks import Blank
from digitize.ocr.forms.entries import Entry, Phrase, are_level
from digitize.ocr.recognize.alphabet import FOREIGN
from digitize.page import Box, Line, Page, Region, Word
from digitize.page.fields import FORM_ROLE


class _Piece(NamedTuple):
    #: On the sheet.
    top: int
    #: None for a row of the form.
    region: Region | None
    #: Empty for a picture.
    words: tuple[Word, ...]


def with_fields(
    page: Page, entries: list[Entry], said: dict[Blank, Line], on_sheet: Callable[[Box], Box]
) -> Page:
    """`page` has the print alone, and `said` has what each blank holds."""
    rows = [
        _Piece(row[0].value[0].box.top, None, tuple(_cells(row, said, page.language == "sa")))
        for row in _rows(entries)
    ]
    phrases = (item for e in entries for item in (*e.label, *e.value) if isinstance(item, Phrase))
    pieces = []
    for piece in _rest(page, {word for phrase in phrases for word in phrase.words}, on_sheet):
        while rows and rows[0].top <= piece.top:
            pieces.append(rows.pop(0))
        pieces.append(piece)
    lines, regions = [], []
    for number, (region, group) in enumerate(groupby(pieces + rows, lambda p: p.region), 1):
        own = [
            Line(words if region else tuple(replace(word, row=row) for word in words), number)
            for row, (_, _, words) in enumerate(group, 1)
            if words
        ]
        box = region.box if region and not own else Box.around(line.box for line in own)
        like = region or Region(number, FORM_ROLE, box, page.language)
        regions.append(replace(like, number=number, box=box))
        lines += own
    unread = min(1.0, page.unread + _share_unread(said.values(), lines))
    return replace(page, status="ok", lines=tuple(lines), regions=tuple(regions), unread=unread)


def _share_unread(values: Iterable[Line], lines: list[Line]) -> float:
    lost = [word.box for value in values for word in value.words if word.text == FOREIGN]
    whole = sum(word.box.right - word.box.left for line in lines for word in line.words)
    return sum(box.right - box.left for box in lost) / whole


def _rows(entries: list[Entry]) -> list[list[Entry]]:
    """From the top down, each from left to right."""
    rows: list[list[Entry]] = []
    for entry in sorted(entries, key=lambda entry: entry.value[0].middle):
        if not rows or not are_level(rows[-1][0].value[0], entry.value[0]):
            rows.append([])
        rows[-1].append(entry)
    return [sorted(row, key=lambda entry: entry.value[0].box.left) for row in rows]


def _cells(row: list[Entry], said: dict[Blank, Line], sanskrit: bool) -> Iterator[Word]:
    cells = (cell for entry in row for cell in (entry.label, entry.value))
    for column, cell in enumerate(cells, 1):
        for item in cell:
            words = item.words if isinstance(item, Phrase) else said[item].words
            if column % 2 and item is cell[-1] and not sanskrit:
                words = [*words[:-1], _with_colon(words[-1])]
            yield from (replace(word, column=column) for word in words)


def _with_colon(word: Word) -> Word:
    """A colon that is set close to a label is read as a visarga."""
    *before, last = word.chars
    if not (text := last.text.removesuffix(script.VISARGA)) or text == last.text:
        return word
    return replace(word, chars=(*before, replace(last, text=text), replace(last, text=":")))


def _rest(page: Page, taken: set[Word], on_sheet: Callable[[Box], Box]) -> Iterator[_Piece]:
    by_region = {n: list(lines) for n, lines in groupby(page.lines, lambda line: line.region)}
    for region in page.regions:
        if region.number not in by_region:
            yield _Piece(on_sheet(region.box).top, region, ())
        for line in by_region.get(region.number, []):
            if words := tuple(word for word in line.words if word not in taken):
                yield _Piece(on_sheet(words[0].box).top, region, words)
