"""Tables with no rules: columns whose rows are level with each other, read row by row."""

from itertools import pairwise

from digitize.ocr.layout.columns import Column
from digitize.ocr.layout.phrases import Block, Placed, rows_of

#: Two of its columns have at least this many rows, and this share of all the rows.
LEAST_ROWS, FILLED_SHARE = 3, 0.5


def as_table(columns: list[Column]) -> Block | None:
    """The columns read row by row, if they are a table."""
    if len(columns) < 2 or any(column.has_table for column in columns) or _are_lines(columns):
        return None
    rows = rows_of(phrase for column in columns for phrase in column.phrases)
    filled = sum(len(c.rows) >= max(LEAST_ROWS, FILLED_SHARE * len(rows)) for c in columns)
    if filled < 2 or sum(column.is_prose for column in columns) > len(columns) / 2:
        return None
    if not all(a.runs_with(b) for a, b in pairwise(columns)):
        return None
    number = {phrase: n for n, column in enumerate(columns, 1) for phrase in column.phrases}
    return [
        [Placed(word, n, number[phrase]) for phrase in row for word in phrase.words]
        for n, row in enumerate(rows, 1)
    ]


def _are_lines(columns: list[Column]) -> bool:
    """Text with tags beside it: a list, a page of contents, or numbered verses."""
    texts = [column for column in columns if not column.is_bare_tags]
    if len(texts) == 1:
        return len(columns) == 2 or (len(columns) == 3 and texts[0] is columns[1])
    return bool(texts) and len(columns) <= 2 * len(texts) + 1 and all(c.is_prose for c in texts)
