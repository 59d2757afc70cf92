"""Tables with no upright rules: columns whose rows are level, or lie between level rules."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from digitize.ocr.layout.across import are_lines
from digitize.ocr.layout.cells import has_key_column, table_of
from digitize.ocr.layout.columns import Column
from digitize.ocr.layout.measures import SEVERAL, alike
from digitize.ocr.layout.passages import Area, Ground, Passage
from digitize.ocr.layout.phrases import Phrase, joined, rows_of
from digitize.page import cues


def as_table(columns: list[Column], ground: Ground) -> Passage | None:
    """The columns read row by row, if they are a table."""
    if len(columns) < 2 or any(column.holds_more for column in columns):
        return None
    for number, column in enumerate(columns, 1):
        for phrase in column.phrases:
            phrase.column = number
    phrases = joined(column.phrases for column in columns)
    bands = _between_rules(phrases, ground)
    ruled = len(bands) >= SEVERAL and has_key_column(bands)
    if ruled or (_are_level(columns, len(rows_of(phrases))) and not are_lines(columns)):
        return table_of(bands)
    for phrase in phrases:
        phrase.column = None
    return None


def _between_rules(phrases: list[Phrase], ground: Ground) -> list[list[Phrase]]:
    whole = Area.around(phrases)
    rules = sorted(r.middle for r in ground.level_rules if alike(r.overlap(whole), whole.width))
    bands = defaultdict(list)
    for phrase in phrases:
        bands[bisect(rules, phrase.middle)].append(phrase)
    return [band for _, band in sorted(bands.items())]


def _are_level(columns: list[Column], lines: int) -> bool:
    filled = [column for column in columns if len(column.rows) >= SEVERAL]
    if len(filled) < 2 or sum(column.is_prose for column in columns) > len(columns) / 2:
        return False
    if any(column.share_of(cues.ends_stanza) > 1 / (2 * SEVERAL) for column in columns):
        return False
    # A few words beside a text are its speakers, unless both have a heading.
    if len(columns) == 2 and min(len(column.rows) for column in columns) < lines / 2:
        text = max(columns, key=lambda column: len(column.rows))
        if text.rows[0].width > text.area.width / 2:
            return False
    return all(a.runs_with(b) for a, b in pairwise(columns))
