"""Columns that are read across, as parts of the same lines: tags, speakers, halves of verses."""

import re
from itertools import pairwise
from math import inf

from digitize import script
from digitize.ocr.layout.columns import Column
from digitize.ocr.layout.phrases import Phrase

#: Of a verse's two halves, at most this share of the first end in a danda, and at least this
#: share of the second.
FIRST_HALF_ENDS, SECOND_HALF_ENDS = 0.1, 0.7
#: Words this many cores under each other beside a text, as a play's speakers are, open its lines.
LONE_PITCH = 3.2
#: Tags lead the text that follows within this many cores.
TAG_REACH = 2.5
MOST = 0.5
_ends_verse = re.compile(rf"[{script.DANDA}{script.DOUBLE_DANDA}][\d\W]*$").search
_marks_item = re.compile(r"[.)]$").search


def reading_columns(columns: list[Column]) -> list[list[Phrase]]:
    """Join the columns that are only parts of the same lines."""
    groups = [list(columns[0].phrases)]
    for index in range(1, len(columns)):
        if not _share_lines(columns, index):
            groups.append([])
        groups[-1] += columns[index].phrases
    return groups


def _share_lines(columns: list[Column], index: int) -> bool:
    left, right = columns[index - 1], columns[index]
    if left.is_tags or right.is_tags:
        leads = left.is_tags and _leads(columns, index - 1)
        return leads or (right.is_tags and not _leads(columns, index))
    if not left.runs_with(right):
        return False
    if left.is_prose and right.is_prose:
        first, second = left.share_of(_ends_verse), right.share_of(_ends_verse)
        return first < FIRST_HALF_ENDS and second > SECOND_HALF_ENDS
    short, long = sorted((left, right), key=lambda column: column.is_prose)
    pitch = min((b[0].top - a[0].top for a, b in pairwise(short.rows)), default=inf)
    return not long.is_prose or pitch > LONE_PITCH * long.core


def _leads(columns: list[Column], index: int) -> bool:
    """Whether a column of tags belongs with what follows it."""
    if index in (0, len(columns) - 1):
        return index == 0
    before, tags, after = columns[index - 1 : index + 2]
    if tags.share_of(_ends_verse) > MOST:
        return False
    nearer = after.left - tags.right < min(tags.left - before.right, TAG_REACH * tags.core)
    return nearer or tags.share_of(_marks_item) > MOST
