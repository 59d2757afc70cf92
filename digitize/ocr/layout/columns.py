"""The text between gutters, and what kind of text it is."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.ocr.layout.measures import (
    FLUSH,
    INDENT,
    MOST,
    NEAR,
    PROSE_WIDTH,
    SEVERAL,
    SMALLER,
    alike,
)
from digitize.ocr.layout.passages import Area, Ground
from digitize.ocr.layout.phrases import Phrase, Row, middle_of, rows_of, usual_core, words_of
from digitize.page import cues

#: A gap could be chance in justified text until its width in cores, times its rows, is this much.
GUTTER_EVIDENCE = 4.9
#: This many rows show what kind of text a column has.
ROWS_TESTED = 16
#: A verse number, a page number, or the mark of an item in a list.
is_tag = re.compile(
    rf"[^{script.LETTERS}A-Za-z]*|\W*([{script.LETTERS}]{{1,2}}|[a-z]|[ivxlIVXL]+)[.)\]]"
).fullmatch


@dataclass(eq=False)
class Column:
    phrases: list[Phrase]

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.phrases)

    @cached_property
    def area(self) -> Area:
        return Area.around(self.phrases)

    @cached_property
    def core(self) -> float:
        return usual_core(self.phrases)

    @property
    def holds_more(self) -> bool:
        """A table or a box is in it."""
        return any(phrase.held for phrase in self.phrases)

    @cached_property
    def is_tags(self) -> bool:
        narrow = self.area.width < PROSE_WIDTH * self.core
        return narrow and not self.holds_more and self.share_of(is_tag) > MOST

    @cached_property
    def is_prose(self) -> bool:
        full = sum(alike(row.width, self.area.width) for row in self.rows) > len(self.rows) / 2
        wordy = full and middle_of(len(words_of(row)) for row in self.rows) > 1
        wide = middle_of(row.width for row in self.rows) * (1 + wordy) > PROSE_WIDTH * self.core
        texts = (row.text for row in self.rows[:ROWS_TESTED])
        return wide and cues.share_of_letters("".join(texts)) > 1 / 2

    def share_of(self, test: Callable[[str], object]) -> float:
        """The share of its first rows whose text passes."""
        rows = self.rows[:ROWS_TESTED]
        return sum([bool(test(row.text)) for row in rows]) / len(rows)

    def drops_to(self, following: "Column") -> Array:
        """How far out of level each of its rows is with each of the next column's, in cores."""
        ends = np.array([row.middle_at(row.right) for row in self.rows])
        starts = [row.middle_at(row.left) for row in following.rows]
        return abs(ends[:, None] - starts) / max(self.core, following.core)

    def level_share(self, following: "Column") -> float:
        """The share of the rows of the shorter column that are level with one of the other's."""
        level = self.drops_to(following) < FLUSH * MOST
        return float(level.any(axis=int(len(self.rows) < len(following.rows))).mean())

    def is_note_to(self, text: "Column") -> bool:
        smaller = self.core < SMALLER * text.core and self.area.width < text.area.width
        return smaller and text.is_prose and not self.is_tags and not self.holds_more

    def runs_with(self, following: "Column") -> bool:
        """Whether their rows could be parts of the same lines."""
        if self.holds_more or following.holds_more or self.level_share(following) <= MOST:
            return False
        return not (self.is_note_to(following) or following.is_note_to(self))


def split_columns(phrases: list[Phrase], ground: Ground) -> list[Column]:
    """Split at every gutter that runs the whole way down."""
    core = usual_core(phrases)
    groups: list[list[Phrase]] = []
    reached = -np.inf
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if phrase.left - reached > FLUSH * core:
            groups.append([])
        groups[-1].append(phrase)
        reached = max(reached, phrase.right)
    columns = [Column(groups[0])]
    for column in map(Column, groups[1:]):
        if _is_gutter(columns[-1], column, core, ground):
            columns.append(column)
        else:
            columns[-1] = Column(columns[-1].phrases + column.phrases)
    return columns


def is_ruled_off(left: Column, right: Column, ground: Ground) -> bool:
    both = Area.around([left.area, right.area])
    return any(
        left.area.right <= rule.centre <= right.area.left
        and min(rule.bottom, both.bottom) - max(rule.top, both.top) > both.height / 2
        for rule in ground.upright_rules
    )


def _is_gutter(left: Column, right: Column, core: float, ground: Ground) -> bool:
    if left.holds_more or right.holds_more or is_ruled_off(left, right, ground):
        return True
    width = (right.area.left - left.area.right) / core
    # Only rows with text on both sides are evidence: beside a picture, any gap runs on.
    near = left.drops_to(right) < 2 * FLUSH
    facing = min(int(near.any(axis=axis).sum()) for axis in (0, 1))
    unlike = left.is_note_to(right) or right.is_note_to(left) or not left.level_share(right)
    if facing and width > INDENT and unlike and max(len(left.rows), len(right.rows)) > SEVERAL:
        return True
    # The detector follows a line over a space more readily than over a gutter.
    crossing = {p.line for p in left.phrases} & {p.line for p in right.phrases}
    return (facing - len(crossing) / 2) * min(width, NEAR) > GUTTER_EVIDENCE
