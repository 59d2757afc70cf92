"""Reading order: split at the longest gutter, and again within each part. Sizes are in cores."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import cv2
import numpy as np

from digitize.arrange.columns import GUTTER_EVIDENCE, as_table, reading_columns, split_columns
from digitize.arrange.grids import gather_tables
from digitize.arrange.phrases import (
    Phrase,
    Placed,
    Region,
    phrases_of,
    rows_of,
    usual_core,
    words_of,
)
from digitize.arrays import Array
from digitize.recognize.readings import Reading
from digitize.segment.marks import Marks

#: Gutters are looked for on a grid of cells this wide and high.
CELL_WIDTH, CELL_HEIGHT = 0.2, 0.5
MOST_TRIES = 8
#: A gap narrower than this share of the gutter's usual width is a word space.
CHANCE_GAP = 0.65
#: A first or last row this far from the columns is a running head or foot.
HEAD_GAP = 2.0
#: A blank this high, right across the columns, ends them.
SECTION_GAP = 4.5
#: A gutter this wide parts two pages, each with its own head and foot.
SPREAD_GUTTER = 6.0


def arrange(readings: list[Reading], marks: Marks) -> list[Region]:
    phrases = gather_tables(
        phrases_of(readings, marks.upright_rules), marks.level_rules, marks.upright_rules
    )
    regions: list[Region] = []
    waiting: list[list[Phrase]] = [phrases]
    while waiting:
        phrases = waiting.pop()
        parts = _split(phrases, marks.upright_rules) if len(phrases) > 3 else None
        if parts:
            waiting += [part for part in reversed(parts) if part]
        else:
            regions += _plain(phrases)
    return regions


def _plain(phrases: list[Phrase]) -> Iterator[Region]:
    for is_table, rows in groupby(rows_of(phrases), key=lambda row: bool(row[0].table)):
        if is_table:
            yield from (row[0].table for row in rows)
        else:
            yield [[Placed(word) for word in words_of(row)] for row in rows]


def _split(phrases: list[Phrase], rules: Array) -> list[list[Phrase]] | None:
    """The parts in reading order, or None where the phrases are one run of lines."""
    for x, top, bottom in _gutters(phrases):
        block = [phrase for phrase in phrases if top < phrase.middle < bottom]
        if not _may_part(block, x):
            continue
        rows = rows_of(block)
        gaps = _gaps_at(x, rows)
        # A line above or below may happen to have a word space where the gutter is.
        least = CHANCE_GAP * sorted(gaps.values())[len(gaps) // 3] if gaps else 0
        first, end = 0, len(rows)
        while first < end and gaps.get(first, least) < min(least, 2 * rows[first][0].core):
            first += 1
        while first < end and gaps.get(end - 1, least) < min(least, 2 * rows[end - 1][0].core):
            end -= 1
        if parts := _table(rows[first:end], x, rules) or _columns(rows[first:end], rules):
            above = [phrase for phrase in phrases if phrase.middle <= top] + _joined(rows[:first])
            return [above, *parts, _joined(rows[end:]) + [p for p in phrases if p.middle >= bottom]]
    return None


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
    shared = {p.line for p in lefts} & {p.line for p in rights}
    narrow = gap < GUTTER_EVIDENCE[1][0] * min(p.core for p in block if p.core > 0)
    return not (
        narrow
        and 0 < len(shared) < 3
        and len({p.line for p in lefts}) + len({p.line for p in rights}) < 10
    )


def _table(rows: list[list[Phrase]], x: float, rules: Array) -> list[list[Phrase]] | None:
    if len(both := list(_gaps_at(x, rows))) < 3:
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
    gaps = [min(p.left for p in b) - max(p.right for p in a) for a, b in pairwise(columns)]
    if len(columns) == 2 and gaps[0] > SPREAD_GUTTER * core:
        return columns
    if len(columns) > 2:  # The widest gutter first: it may be the fold of a spread.
        fold = int(np.argmax(gaps)) + 1
        if gaps[fold - 1] > max(SPREAD_GUTTER * core, 1.8 * sorted(gaps)[-2]):
            return [_joined(columns[:fold]), _joined(columns[fold:])]
    tops = np.array([min(p.top for p in row) for row in rows])
    blanks = (
        tops[1:] - np.maximum.accumulate([max(p.bottom for p in row) for row in rows])[:-1]
    ) / core
    if len(blanks) > 2:
        usual = float(np.median(blanks))
        needed = np.full(len(blanks), max(SECTION_GAP, 3 * usual))
        needed[[0, -1]] = max(HEAD_GAP, 1.6 * usual)
        if (blanks > needed).any():
            cut = int((blanks / needed).argmax()) + 1
            return [_joined(rows[:cut]), _joined(rows[cut:])]
    return columns


def _gutters(phrases: list[Phrase]) -> Iterator[tuple[float, float, float]]:
    """Upright strips of blank with text on both sides, as x, top and bottom, the best first."""
    cell = np.array([CELL_WIDTH, CELL_HEIGHT] * 2) * usual_core(phrases)
    boxes = np.array([(p.left, p.top, p.right, p.bottom) for p in phrases]) / cell
    origin = np.tile(boxes[:, :2].min(axis=0) - 1, 2)
    boxes = np.round(boxes - origin).astype(int)
    grid = np.zeros((boxes[:, 2].max() + 1, boxes[:, 3].max() + 2), np.uint8)
    for left, top, right, bottom in boxes.tolist():
        grid[left:right, top : max(bottom, top + 1)] = 1
    blocked = cv2.dilate(grid, np.ones((3, 1), np.uint8))
    blocked[:, 0] = 1
    xs = np.arange(len(grid))[:, None]
    inked = grid.any(axis=0)
    sides = (xs > grid.argmax(axis=0)), (xs < len(grid) - 1 - grid[::-1].argmax(axis=0))
    free = blocked.ravel() == 0
    starts = np.flatnonzero(free[1:] > free[:-1]) + 1
    lengths, lefts, rights = (
        np.add.reduceat(values, starts, dtype=int)
        for values in (free, *((side & inked).ravel() & free for side in sides))
    )
    scores = np.minimum(lefts, rights) + np.maximum(lefts, rights) / 4
    scores[(np.minimum(lefts, rights) < 2) | (np.maximum(lefts, rights) < 4)] = 0
    tried = set()
    for run in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
        x, top = divmod(int(starts[run]), grid.shape[1])
        if (span := (top, top + int(lengths[run]))) not in tried:
            tried.add(span)
            yield (
                (x + 0.5 + origin[0]) * cell[0],
                *((np.array(span) + origin[1]) * cell[1]).tolist(),
            )
            if len(tried) == MOST_TRIES:
                return
