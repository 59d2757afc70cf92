"""The text between gutters, and what kind of text it is. Sizes are in cores."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.layout.phrases import LEAST_GUTTER, Phrase, rows_of, usual_core, words_of

#: A gap could be chance in justified text unless it is this wide for this many rows.
NARROW_GUTTER, PLAIN_GUTTER, WIDE_GUTTER = (LEAST_GUTTER, 7), (1.4, 5), (2.4, 3)
#: Ragged edges may take all but this share of those widths.
RAGGED = 0.8
#: Between two rows of running text, this width is enough.
PROSE_GUTTER = 2.5
#: So is this one beside this many rows, if the other side is a note or out of step.
NOTE_GUTTER, NOTE_ROWS = 1.0, 4
#: Rows within this distance of level face each other, and within this one are level.
FACING, LEVEL = 1.3, 0.45
#: Two columns run together if this share of their rows is level.
LEVEL_SHARE = 0.75
#: Rows of running text are this wide. Half of it will do if this share of the rows fill this
#: share of their column.
PROSE_WIDTH, FULL_ROWS, FULL_WIDTH = 17.0, 0.65, 0.75
#: A note is set smaller than the text beside it by at least this factor.
SMALLER = 0.88
#: A column of tags has one in this share of its rows.
TAGGED = 0.7
#: A verse number, a page number, or the mark of an item in a list.
_TAG = re.compile(
    rf"[^{script.LETTERS}A-Za-z]*|\W*([{script.LETTERS}]{{1,2}}|[a-z]|[ivxlIVXL]+)[.)\]]"
)


@dataclass
class Column:
    phrases: list[Phrase]

    @cached_property
    def rows(self) -> list[list[Phrase]]:
        return rows_of(self.phrases)

    @cached_property
    def left(self) -> float:
        return min(phrase.left for phrase in self.phrases)

    @cached_property
    def right(self) -> float:
        return max(phrase.right for phrase in self.phrases)

    @property
    def width(self) -> float:
        return self.right - self.left

    @cached_property
    def core(self) -> float:
        return usual_core(self.phrases)

    @cached_property
    def texts(self) -> list[str]:
        return [" ".join(word.text for word in words_of(row)) for row in self.rows]

    @property
    def has_table(self) -> bool:
        return any(phrase.table for phrase in self.phrases)

    @cached_property
    def is_tags(self) -> bool:
        return self.width < PROSE_WIDTH * self.core and self.share_of(_TAG.fullmatch) > TAGGED

    @property
    def is_bare_tags(self) -> bool:
        """With no heading over them, as a table's column of numbers would have."""
        return self.is_tags and bool(_TAG.fullmatch(self.texts[0]))

    @cached_property
    def is_prose(self) -> bool:
        widths = [row[-1].right - row[0].left for row in self.rows]
        full = fmean(width > FULL_WIDTH * self.width for width in widths) > FULL_ROWS
        wordy = full and median(len(words_of(row)) for row in self.rows) >= 2
        return not self.is_tags and median(widths) > PROSE_WIDTH * self.core / (2 if wordy else 1)

    def share_of(self, test: Callable[[str], object]) -> float:
        """The share of its rows whose text passes."""
        return fmean(bool(test(text)) for text in self.texts)

    def drops_to(self, following: "Column") -> Array:
        """How far out of level each of its rows is with each of the next column's."""
        ends = np.array([row[-1].middle for row in self.rows])
        return abs(ends[:, None] - [row[0].middle for row in following.rows])

    def level_share(self, following: "Column") -> float:
        """The share of the rows of the shorter column that are level with one of the other's."""
        level = self.drops_to(following) < LEVEL * max(self.core, following.core)
        return float(level.any(axis=int(len(self.rows) < len(following.rows))).mean())

    def runs_with(self, following: "Column") -> bool:
        """Whether their rows could be parts of the same lines."""
        return self.level_share(following) >= LEVEL_SHARE and not _has_note(self, following)


def split_columns(phrases: list[Phrase], rules: Array) -> list[Column]:
    """Split at every gutter that runs the whole way down."""
    core = usual_core(phrases)
    groups: list[list[Phrase]] = []
    reached = -np.inf
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if phrase.left - reached > LEAST_GUTTER * core * RAGGED:
            groups.append([])
        groups[-1].append(phrase)
        reached = max(reached, phrase.right)
    columns = [Column(groups[0])]
    for column in map(Column, groups[1:]):
        if _is_gutter(columns[-1], column, core, rules):
            columns.append(column)
        else:
            columns[-1] = Column(columns[-1].phrases + column.phrases)
    return columns


def _is_gutter(left: Column, right: Column, core: float, rules: Array) -> bool:
    top, bottom = min(p.top for p in right.phrases), max(p.bottom for p in right.phrases)
    if (
        _any_between(rules, left.right, top, right.left, bottom)
        or left.has_table
        or right.has_table
    ):
        return True
    width = (right.left - left.right) / core
    if width <= NOTE_GUTTER and min(len(left.phrases), len(right.phrases)) < NARROW_GUTTER[1]:
        return False
    # Only rows with text on both sides are evidence: beside a picture, any gap runs on.
    near = left.drops_to(right) < FACING * core
    facing = min(int(near.any(axis=axis).sum()) for axis in (0, 1))
    long = facing and width > NOTE_GUTTER and max(len(left.rows), len(right.rows)) >= NOTE_ROWS
    if long and (_has_note(left, right) or not left.level_share(right)):
        return True
    if facing == 2 and width > PROSE_GUTTER and left.is_prose and right.is_prose:
        return True
    kinds = NARROW_GUTTER, PLAIN_GUTTER, WIDE_GUTTER
    return any(width > RAGGED * least and facing >= rows for least, rows in kinds)


def _has_note(a: Column, b: Column) -> bool:
    short, long = sorted((a, b), key=lambda column: column.width)
    return short.core < SMALLER * long.core and long.is_prose and not short.is_tags


def _any_between(rules: Array, left: float, top: float, right: float, bottom: float) -> bool:
    """Whether one of these upright rules passes through the box."""
    across = (rules[:, 2] >= left) & (rules[:, 0] <= right)
    return bool((across & (rules[:, 1] < bottom) & (rules[:, 3] > top)).any())
