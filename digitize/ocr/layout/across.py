"""Columns that are read across, as parts of the same lines: tags, speakers, options, verses."""

import re
from itertools import pairwise

from digitize import script
from digitize.ocr.layout.columns import Column, is_ruled_off, is_tag
from digitize.ocr.layout.measures import LOOSE_PITCH, MOST, NEAR, SEVERAL, alike
from digitize.ocr.layout.passages import Ground
from digitize.ocr.layout.phrases import middle_of
from digitize.page import cues

#: The letters that number options, each series in its order.
_SERIES = f"{script.CONSONANTS[:5]} अबसद abcde ABCDE"
_marks = re.compile(rf"(?:^|\s)\(?\s?(\d+|[{_SERIES.replace(' ', '')}])\s?[.)]").findall
_marks_item = re.compile(r"[.)]$").search


def reading_columns(columns: list[Column], ground: Ground) -> list[Column]:
    """Join the columns that are only parts of the same lines."""
    tagged = _join(columns, [_is_tagged(columns, n) for n in range(1, len(columns))])
    return _join(
        tagged, [_share_lines(a, b) and not is_ruled_off(a, b, ground) for a, b in pairwise(tagged)]
    )


def are_lines(columns: list[Column]) -> bool:
    """What is set in columns, and is no table: a list, contents, an index, options, verses."""
    texts = [c for c in columns if not (c.is_tags and is_tag(c.rows[0].text))]
    worded = [column for column in columns if not column.is_tags]
    if len(worded) == 1 and (columns[-1] is worded[0] or _are_page_numbers(columns[-1])):
        texts = worded
    if len(texts) == 1:
        return len(columns) == 2 or (len(columns) == 3 and texts[0] is columns[1])
    tagged = _join(columns, [_is_tagged(columns, n) for n in range(1, len(columns))])
    if len(tagged) < 2 or not texts or len(columns) > 2 * len(tagged) + 1:
        return False
    if all(_is_index(column) for column in tagged):
        return len(texts) == len(tagged) or len({c.rows[0].text for c in tagged}) == 1
    return any(_are_options(a, b) for a, b in pairwise(tagged)) or (
        len(texts) == len(tagged) and _are_verse(texts)
    )


def _join(columns: list[Column], joins: list[bool]) -> list[Column]:
    groups = columns[:1]
    for column, joining in zip(columns[1:], joins, strict=True):
        groups.append(Column(groups.pop().phrases + column.phrases) if joining else column)
    return groups


def _is_tagged(columns: list[Column], index: int) -> bool:
    """Whether this column and the one before it are a text and its tags."""
    leads = columns[index - 1].is_tags and _leads(columns, index - 1)
    return leads or (columns[index].is_tags and not _leads(columns, index))


def _leads(columns: list[Column], index: int) -> bool:
    """Whether a column of tags belongs with what follows it."""
    if index in (0, len(columns) - 1):
        return index == 0
    before, tags, after = columns[index - 1 : index + 2]
    if tags.share_of(_marks_item) > MOST:
        return True
    if tags.share_of(cues.ends_in_danda) > MOST or (columns[-1].is_tags and not columns[0].is_tags):
        return False
    gap = after.area.left - tags.area.right
    return gap < min(tags.area.left - before.area.right, NEAR * tags.core)


def _share_lines(left: Column, right: Column) -> bool:
    few = min(len(left.rows), len(right.rows)) <= SEVERAL
    near = right.area.left - left.area.right < left.area.width + right.area.width
    if few and near and not any(column.is_prose or column.holds_more for column in (left, right)):
        return True
    if not left.runs_with(right):
        return False
    if _are_options(left, right) or (few and right.share_of(cues.opens_item) >= 1 / 2):
        return True
    if _are_verse([left, right]):
        # Each half of a verse leads to its danda. Two columns of verses both have them.
        return any(
            left.share_of(ends) < right.share_of(ends) / SEVERAL
            for ends in (cues.ends_stanza, cues.ends_in_danda)
        )
    lists = all(column.share_of(cues.opens_item) > MOST for column in (left, right))
    if lists or (left.is_prose and right.is_prose) or (_is_index(left) and _is_index(right)):
        return False
    # Words far under each other beside a text, as a play's speakers are, open its lines.
    short, long = sorted((left, right), key=lambda column: column.is_prose)
    pitch = middle_of((a.drop_to(b) for a, b in pairwise(short.rows)), float("inf"))
    return len(long.rows) <= SEVERAL or not long.is_prose or pitch > LOOSE_PITCH * long.core


def _are_page_numbers(column: Column) -> bool:
    numbers = [int(found[0]) for row in column.rows if (found := re.search(r"\d{1,4}", row.text))]
    rising = sum(a <= b for a, b in pairwise(numbers))
    return rising > max(SEVERAL, MOST * len(numbers))


def _is_index(column: Column) -> bool:
    return len(column.rows) > SEVERAL and column.share_of(cues.is_entry) > MOST


def _are_verse(columns: list[Column]) -> bool:
    """Lines of one length, of which the last column's end in dandas: at least every other one."""
    lengths = [middle_of(cues.syllables(row.text) for row in column.rows) for column in columns]
    needed = MOST / 2 if columns[-1].share_of(cues.ends_stanza) else MOST
    return alike(*lengths) and columns[-1].share_of(cues.ends_in_danda) > needed


def _are_options(left: Column, right: Column) -> bool:
    """Items whose numbers run across."""
    following = 0
    for row, drops in zip(right.rows, left.drops_to(right).T, strict=True):
        before, after = _marks(left.rows[drops.argmin()].text), _marks(row.text)
        if before and after and cues.opens_item(row.text):
            a, b = before[-1], after[0]
            following += int(a) + 1 == int(b) if (a + b).isdigit() else a + b in _SERIES
    return following > len(right.rows) / 2
