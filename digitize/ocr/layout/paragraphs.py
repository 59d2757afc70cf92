"""Part a column's lines into paragraphs, stanzas, items and headings."""

import re
from collections.abc import Iterator
from itertools import groupby

from digitize.ocr.layout.lines import SetLine, measured
from digitize.ocr.layout.measures import FAR, INDENT, LARGER, MUCH_LARGER, NEAR, SEVERAL, SMALLER
from digitize.ocr.layout.passages import Area, Ground, Passage
from digitize.ocr.layout.phrases import Row
from digitize.ocr.layout.roles import roles_of
from digitize.ocr.layout.verse import stanza_at
from digitize.page import cues

_leads_on = re.compile(r"(?:[:;—–]|\s-|--|:-|ः-)\W*$").search


def passages_of(rows: list[Row], column: Area, ground: Ground) -> Iterator[Passage]:
    for held, run in groupby(rows, key=lambda row: bool(row[0].held)):
        if held:
            yield from (passage for row in run for passage in row[0].held)
        else:
            yield from _passages(measured(list(run), column, ground), ground.core)


def _passages(lines: list[SetLine], core: float) -> list[Passage]:
    groups, stanzas, start = [], [], 0
    while start < len(lines):
        count = stanza_at(lines, start, core)
        groups.append(group := lines[start : start + (count or _length(lines, start, core))])
        stanzas.append(bool(count))
        start += len(group)
    passages: list[Passage] = []
    for group, role in zip(groups, roles_of(groups, stanzas, core), strict=True):
        passage = Passage.of(role, [row for line in group for row in (*line.glosses, line.row)])
        passage.apart, passage.ends_full = (
            group[0].opens_column or group[0].is_spaced,
            group[-1].is_full,
        )
        if len(group) > 1:
            passage.opens_offset = abs(group[0].indent - group[1].indent) > INDENT
        elif len(lines) > 1 and group[0].indent <= INDENT:
            passage.opens_offset = False
        passages.append(passage)
    return passages


def _length(lines: list[SetLine], start: int, core: float) -> int:
    end = start + 1
    while end < len(lines) and not _breaks(lines, start, end, core):
        end += 1
    return end - start


def _breaks(lines: list[SetLine], start: int, at: int, core: float) -> bool:
    """Whether the paragraph that began at `start` ends before this line."""
    first, last, line = lines[start], lines[at - 1], lines[at]
    closed = bool(cues.ends_sentence(last.text) or _leads_on(last.text))
    small, large = sorted((last.row.core, line.row.core))
    if (
        line.ruled
        or line.spacing > MUCH_LARGER * LARGER
        or large > MUCH_LARGER * small
        or last.is_entry
        or line.is_couplet
    ):
        return True
    if line.is_spaced and (closed or not last.is_full or small < SMALLER * large):
        return True
    # A title in a list of contents wraps short of the numbers, and hangs.
    wraps = INDENT < line.indent - first.indent < 2 * FAR and any(
        x.is_entry for x in lines[at : at + SEVERAL]
    )
    if not closed and (wraps or (cues.ends_in_hyphen(last.text) and last.room < FAR)):
        return False
    if last.row.core > LARGER * core:  # A heading's lines are broken for their looks.
        return large > LARGER * small or closed or (small < SMALLER * large and not last.is_full)
    if last.had_room_for(line) or (closed and last.room > NEAR) or last.is_flush_right:
        return True
    if closed and small < SMALLER * large:
        return True
    if (
        closed
        and (cues.ends_stanza(last.text) or _leads_on(last.text))
        and stanza_at(lines, at, core)
    ):
        return True
    hangs = at - start > 1 and line.indent < last.indent - INDENT
    noted = line.row.core < SMALLER * core or first.ruled
    for opens in (cues.opens_item, cues.opens_note)[: 1 + noted]:
        listed = opens(first.text) and abs(line.indent - first.indent) < INDENT
        sure = hangs or line.is_spaced or (listed and at - start == 1)
        if opens(line.text) and (sure or (closed and (listed or line.indent > INDENT))):
            return True
    if at - start == 1:
        # After a first line, a step either way is its own indent or outdent.
        after = lines[at + 1] if at + 1 < len(lines) else line
        return closed and last.indent > INDENT < line.indent - after.indent
    step = abs(line.indent - last.indent) > INDENT
    if closed or not step:
        return closed and step
    # A stop is easily misread, but one line indented between two flush ones is plain.
    after = lines[at + 1] if at + 1 < len(lines) else line
    return last.room > INDENT and line.indent - max(last.indent, after.indent) > INDENT
