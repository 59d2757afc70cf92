"""What the text on each side of a gutter is: columns, a table, or parts of the same lines."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from digitize import script
from digitize.arrange.phrases import (
    LEAST_GUTTER,
    Phrase,
    Placed,
    Region,
    rows_of,
    usual_core,
    words_of,
)
from digitize.arrays import Array

#: A gap could be chance in justified text unless it is this many cores wide for this many rows.
GUTTER_EVIDENCE = ((LEAST_GUTTER, 7), (1.4, 5), (2.4, 3))
#: Rows of running text are this many cores wide, or half that if they fill their column.
PROSE_WIDTH = 17.0
#: A note is set smaller than the text beside it by at least this factor.
SMALLER = 0.88
#: Rows are level with each other to within this many cores.
LEVEL = 0.45
#: A verse number, a page number, or the mark of an item in a list.
_TAG = re.compile(
    rf"[^{script.LETTERS}A-Za-z]*|\W*([{script.LETTERS}]{{1,2}}|[a-z]|[ivxlIVXL]+)[.)\]]"
)
_VERSE_END = re.compile(rf"[{script.DANDA}{script.DOUBLE_DANDA}][\d\W]*$")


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

    @cached_property
    def core(self) -> float:
        return usual_core(self.phrases)

    @cached_property
    def texts(self) -> list[str]:
        return [" ".join(word.text for word in words_of(row)) for row in self.rows]

    @cached_property
    def is_tags(self) -> bool:
        tagged = [bool(_TAG.fullmatch(text)) for text in self.texts]
        return fmean(tagged) > 0.7 and self.right - self.left < PROSE_WIDTH * self.core

    @cached_property
    def is_prose(self) -> bool:
        widths = [row[-1].right - row[0].left for row in self.rows]
        full = fmean(width > 0.75 * (self.right - self.left) for width in widths)
        wordy = median(len(words_of(row)) for row in self.rows) >= 2 and full > 0.65
        return not self.is_tags and median(widths) > PROSE_WIDTH * self.core / (2 if wordy else 1)

    def level_share(self, other: "Column") -> float:
        """The share of the rows of the shorter column that are level with one of the other's."""
        mine = np.array([row[-1].middle for row in self.rows])
        theirs = np.array([row[0].middle for row in other.rows])
        level = abs(mine[:, None] - theirs) < LEVEL * max(self.core, other.core)
        return float(level.any(axis=int(len(mine) < len(theirs))).mean())


def split_columns(phrases: list[Phrase], rules: Array) -> list[Column]:
    """Split at every gutter that runs the whole way down."""
    core = usual_core(phrases)
    groups: list[list[Phrase]] = []
    reached = -np.inf
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if phrase.left - reached > LEAST_GUTTER * core * 0.8:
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
    width = (right.left - left.right) / core
    top, bottom = min(p.top for p in right.phrases), max(p.bottom for p in right.phrases)
    ruled = (
        (rules[:, 2] > left.right)
        & (rules[:, 0] < right.left)
        & (rules[:, 1] < bottom)
        & (rules[:, 3] > top)
    )
    if ruled.any() or any(phrase.table for phrase in left.phrases + right.phrases):
        return True
    if width <= 1 and min(len(left.phrases), len(right.phrases)) < GUTTER_EVIDENCE[0][1]:
        return False
    # Only rows with text on both sides are evidence: beside a picture, any gap runs on.
    apart = abs(
        np.array([row[-1].middle for row in left.rows])[:, None]
        - [row[0].middle for row in right.rows]
    )
    facing = min(int((apart < 1.3 * core).any(axis=axis).sum()) for axis in (0, 1))
    if (
        facing
        and width > 1
        and max(len(left.rows), len(right.rows)) >= 4
        and (_is_note(left, right) or not left.level_share(right))
    ):
        return True
    if facing == 2 and width > 2.5 and left.is_prose and right.is_prose:
        return True
    return any(width > 0.8 * least and facing >= rows for least, rows in GUTTER_EVIDENCE)


def as_table(columns: list[Column]) -> Region | None:
    """The columns read row by row, if they are a table."""
    if len(columns) < 2 or any(phrase.table for column in columns for phrase in column.phrases):
        return None
    headed = [c for c in columns if not (c.is_tags and _TAG.fullmatch(c.texts[0]))]
    if len(headed) == 1 and len(columns) == 2 + (headed[0] is columns[1] and len(columns) == 3):
        return None  # A list, a page of contents, or numbered verses.
    cells = [column for column in headed if not column.is_prose]
    if headed and not cells and len(columns) <= 2 * len(headed) + 1 and len(headed) > 1:
        return None
    rows = rows_of(phrase for column in columns for phrase in column.phrases)
    filled = sum(len(column.rows) >= max(3, 0.5 * len(rows)) for column in columns)
    if filled < 2 or any(a.level_share(b) < 0.75 for a, b in pairwise(columns)):
        return None
    if sum(c.is_prose for c in columns) > len(columns) / 2 or any(
        _is_note(a, b) for a, b in pairwise(columns)
    ):
        return None
    number = {phrase: n for n, column in enumerate(columns, 1) for phrase in column.phrases}
    return [
        [Placed(word, n, number[phrase]) for phrase in row for word in phrase.words]
        for n, row in enumerate(rows, 1)
    ]


def reading_columns(columns: list[Column]) -> list[list[Phrase]]:
    """Join the columns that are only parts of the same lines."""
    groups = [list(columns[0].phrases)]
    for index in range(1, len(columns)):
        if _share_lines(columns, index):
            groups[-1] += columns[index].phrases
        else:
            groups.append(list(columns[index].phrases))
    return groups


def _share_lines(columns: list[Column], index: int) -> bool:
    left, right = columns[index - 1], columns[index]
    if left.is_tags or right.is_tags:
        leads = left.is_tags and _leads(columns, index - 1)
        return leads or (right.is_tags and not _leads(columns, index))
    if left.level_share(right) < 0.75 or _is_note(left, right):
        return False
    if left.is_prose and right.is_prose:  # The two halves of a verse end in one danda.
        ends = [fmean(bool(_VERSE_END.search(text)) for text in c.texts) for c in (left, right)]
        return ends[0] < 0.1 and ends[1] > 0.7
    short, long = sorted((left, right), key=lambda column: column.is_prose)
    pitch = min((b[0].top - a[0].top for a, b in pairwise(short.rows)), default=np.inf)
    # Lone words beside a text, such as the speakers of a play, belong to its lines.
    return not long.is_prose or pitch > 3.2 * long.core


def _leads(columns: list[Column], index: int) -> bool:
    """Whether a column of tags belongs with what follows it."""
    if index in (0, len(columns) - 1):
        return index == 0
    before, tags, after = columns[index - 1 : index + 2]
    if fmean(bool(_VERSE_END.search(text)) for text in tags.texts) > 0.5:
        return False
    listed = fmean(text.endswith((".", ")")) for text in tags.texts) > 0.5
    return listed or (after.left - tags.right < min(tags.left - before.right, 2.5 * tags.core))


def _is_note(a: Column, b: Column) -> bool:
    short, long = sorted((a, b), key=lambda column: column.right - column.left)
    return short.core < SMALLER * long.core and long.is_prose and not short.is_tags
