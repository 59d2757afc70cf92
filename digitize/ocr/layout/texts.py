"""Open text as passages: those that are read straight through, and those beside them."""

from dataclasses import replace
from itertools import pairwise

from digitize.ocr.layout.columns import Column
from digitize.ocr.layout.measures import LOOSE_PITCH, SEVERAL, alike
from digitize.ocr.layout.order import runs_of
from digitize.ocr.layout.paragraphs import passages_of
from digitize.ocr.layout.passages import Ground, Passage
from digitize.ocr.layout.phrases import Phrase, rows_of, without
from digitize.page import cues


def arranged(phrases: list[Phrase], ground: Ground) -> tuple[list[Passage], list[Passage]]:
    side: list[Column] = []
    runs = list(runs_of(phrases, ground, side))
    body: list[Passage] = []
    beside: list[Passage] = []
    for rows, area in runs:
        if sideways := [phrase for row in rows for phrase in row if phrase.is_turned]:
            beside += [Passage.of("margin", rows_of([phrase])) for phrase in sideways]
            rows = rows_of(without((phrase for row in rows for phrase in row), sideways))
        passages = list(passages_of(rows, area, ground))
        if len(runs) > 1 and rows and ground.is_sidebar(rows):
            beside += as_margin(passages)
        else:
            body += passages
    return body, [passage for column in side for passage in notes_in(column, ground)] + beside


def notes_in(column: Column, ground: Ground) -> list[Passage]:
    """Notes are parted by the blanks between them, and a sidebar into its paragraphs."""
    rows, blank = column.rows, LOOSE_PITCH * column.core
    starts = [n for n, (a, b) in enumerate(pairwise(rows), 1) if a.drop_to(b) > blank]
    own = replace(ground, core=column.core, obstacles=[])
    notes: list[Passage] = []
    for start, end in pairwise([0, *starts, len(rows)]):
        if end - start > 2 * SEVERAL:
            notes += passages_of(rows[start:end], column.area, own)
        else:
            notes.append(Passage.of("margin", rows[start:end]))
    return as_margin(notes)


def as_margin(passages: list[Passage]) -> list[Passage]:
    return [p if p.role == "table" else replace(p, role="margin") for p in passages]


def mark_continuations(body: list[Passage]) -> None:
    """Where a paragraph runs on in the next column. For the first, it is a guess from its look."""
    offsets = [p.opens_offset for p in body[1:] if p.role == "paragraph" and len(p.rows) > 1]
    indents = sum(map(bool, offsets)) > len(offsets) / 2
    for number, passage in enumerate(body):
        if passage.role != "paragraph" or passage.opens_offset:
            continue
        flush, before = indents and passage.opens_offset is False, body[number - 1]
        if not number:
            passage.continues = flush
        elif before.role in ("paragraph", "list") and before.ends_full:
            new_column = passage.area.top < before.area.bottom
            is_open = not cues.ends_sentence(before.rows[-1].text)
            if (is_open or (flush and new_column)) and alike(before.core, passage.core):
                passage.role, passage.continues = before.role, True
