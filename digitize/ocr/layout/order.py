"""Reading order: split at the longest gutter, and again within each part. Sizes are in cores."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise

import numpy as np

from digitize.arrays import Array
from digitize.ocr.layout.across import reading_columns
from digitize.ocr.layout.columns import PLAIN_GUTTER, split_columns
from digitize.ocr.layout.grids import gather_tables
from digitize.ocr.layout.gutters import find_gutters
from digitize.ocr.layout.phrases import (
    Block,
    Phrase,
    Placed,
    phrases_of,
    rows_of,
    usual_core,
    words_of,
)
from digitize.ocr.layout.tables import LEAST_ROWS, as_table
from digitize.ocr.recognize.readings import Reading

#: Fewer phrases than this are one run of lines. Of more, this many gutters are tried.
LEAST_PHRASES, MOST_TRIES = 4, 8
#: A gap is a word space if it is narrower than this, and than this share of the gutter's width.
WIDEST_SPACE, CHANCE_GAP = 2.0, 0.65
#: A narrow gap through so few lines, with so few lines beside it, is a river in justified text.
RIVER_CROSSES, RIVER_BANKS = 2, 9
#: A first or last row is a running head or foot if it is this far from the columns, and this
#: many times as far as their rows are from each other.
HEAD_GAP, HEAD_FACTOR = 2.0, 1.6
#: Likewise, a blank right across the columns ends them.
SECTION_GAP, SECTION_FACTOR = 4.5, 3.0
#: A gutter this wide, and this many times as wide as any other, parts two pages.
SPREAD_GUTTER, SPREAD_FACTOR = 6.0, 1.8


def arrange(readings: list[Reading], level_rules: Array, upright_rules: Array) -> list[Block]:
    phrases = gather_tables(phrases_of(readings, upright_rules), level_rules, upright_rules)
    regions: list[Block] = []
    waiting: list[list[Phrase]] = [phrases]
    while waiting:
        phrases = waiting.pop()
        parts = _split(phrases, upright_rules) if len(phrases) >= LEAST_PHRASES else None
        if parts:
            waiting += [part for part in reversed(parts) if part]
        else:
            regions += _plain(phrases)
    return regions


def _plain(phrases: list[Phrase]) -> Iterator[Block]:
    for is_table, rows in groupby(rows_of(phrases), key=lambda row: bool(row[0].table)):
        if is_table:
            yield from (row[0].table for row in rows)
        else:
            yield [[Placed(word) for word in words_of(row)] for row in rows]


def _split(phrases: list[Phrase], rules: Array) -> list[list[Phrase]] | None:
    """The parts in reading order, or None where the phrases are one run of lines."""
    for x, top, bottom in islice(find_gutters(phrases), MOST_TRIES):
        block = [phrase for phrase in phrases if top < phrase.middle < bottom]
        if not _may_part(block, x):
            continue
        rows = rows_of(block)
        first, end = _parted_rows(rows, x)
        if parts := _table(rows[first:end], x, rules) or _columns(rows[first:end], rules):
            above = [phrase for phrase in phrases if phrase.middle <= top] + _joined(rows[:first])
            return [above, *parts, _joined(rows[end:]) + [p for p in phrases if p.middle >= bottom]]
    return None


def _parted_rows(rows: list[list[Phrase]], x: float) -> tuple[int, int]:
    """First and end, less the lines above and below that merely have a word space at x."""
    gaps = _gaps_at(x, rows)
    least = CHANCE_GAP * sorted(gaps.values())[len(gaps) // 3] if gaps else 0
    parted = [
        n
        for n, row in enumerate(rows)
        if gaps.get(n, least) >= min(least, WIDEST_SPACE * row[0].core)
    ]
    return (parted[0], parted[-1] + 1) if parted else (0, 0)


def _gaps_at(x: float, rows: list[list[Phrase]]) -> dict[int, float]:
    """The width of the blank at x, in each row that has text on both sides."""
    pairs = ((n, a, b) for n, row in enumerate(rows) for a, b in pairwise(row))
    return {n: b.left - a.right for n, a, b in pairs if a.left < x <= b.left}


def _joined(rows: Iterable[list[Phrase]]) -> list[Phrase]:
    return [phrase for row in rows for phrase in row]


def _may_part(block: list[Phrase], x: float) -> bool:
    """A quick test that rules out most of the rivers in justified text."""
    lefts, rights = [p for p in block if p.left < x], [p for p in block if p.left >= x]
    if not lefts or not rights:
        return False
    gap = min(p.left for p in rights) - max(p.right for p in lefts)
    before, after = {p.line for p in lefts}, {p.line for p in rights}
    narrow = gap < PLAIN_GUTTER[0] * min(p.core for p in block if p.core > 0)
    few = 0 < len(before & after) <= RIVER_CROSSES and len(before) + len(after) <= RIVER_BANKS
    return not (narrow and few)


def _table(rows: list[list[Phrase]], x: float, rules: Array) -> list[list[Phrase]] | None:
    if len(both := list(_gaps_at(x, rows))) < LEAST_ROWS:
        return None
    first, end = both[0], both[-1] + 1
    above, inside, below = map(_joined, (rows[:first], rows[first:end], rows[end:]))
    columns = split_columns(inside, rules)
    table = as_table(columns)
    if table is None:
        return None
    top, bottom = min(p.top for p in inside), max(p.bottom for p in inside)
    return [above, [Phrase([], columns[0].left, columns[-1].right, top, bottom, -1, table)], below]


def _columns(rows: list[list[Phrase]], rules: Array) -> list[list[Phrase]] | None:
    block = _joined(rows)
    columns = reading_columns(split_columns(block, rules)) if block else []
    if len(columns) < 2:
        return None
    core = usual_core(block)
    return _pages_of_spread(columns, core) or _sections(rows, core) or columns


def _pages_of_spread(columns: list[list[Phrase]], core: float) -> list[list[Phrase]] | None:
    """Each page has its own head and foot, so a spread is parted first."""
    gaps = [min(p.left for p in b) - max(p.right for p in a) for a, b in pairwise(columns)]
    *_, second, widest = sorted([0.0, *gaps])
    if widest <= max(SPREAD_GUTTER * core, SPREAD_FACTOR * second):
        return None
    fold = gaps.index(widest) + 1
    return [_joined(columns[:fold]), _joined(columns[fold:])]


def _sections(rows: list[list[Phrase]], core: float) -> list[list[Phrase]] | None:
    """What lies above and below the clearest blank right across the columns."""
    if len(rows) < LEAST_PHRASES:
        return None
    tops = np.array([min(p.top for p in row) for row in rows])
    bottoms = np.maximum.accumulate([max(p.bottom for p in row) for row in rows])
    blanks = (tops[1:] - bottoms[:-1]) / core
    usual = float(np.median(blanks))
    needed = np.full(len(blanks), max(SECTION_GAP, SECTION_FACTOR * usual))
    needed[[0, -1]] = max(HEAD_GAP, HEAD_FACTOR * usual)
    cut = int((blanks / needed).argmax()) + 1
    return [_joined(rows[:cut]), _joined(rows[cut:])] if (blanks > needed).any() else None
