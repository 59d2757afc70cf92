"""A page's words as an Arrow table, one row a word, and back."""

from itertools import accumulate, chain, groupby
from typing import Any

import numpy as np
import pyarrow as pa

from digitize.page import Box, Char, Line, Page, Word
from digitize.page.columns import lists_of, table_of

FORMAT_VERSION = 2
VERSION_KEY = b"digitize.format"


def typed(kind: pa.DataType, names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names.split()]


EDGES = typed(pa.int32(), "left top right bottom")
CHAR = pa.struct(
    [
        ("text", pa.string()),
        ("confidence", pa.float32()),
        *EDGES,
        ("angle", pa.float32()),
        ("raised", pa.bool_()),
    ]
)
WORDS = pa.schema(
    [
        *typed(pa.string(), "source sha256 text"),
        *typed(pa.int32(), "page region line word row column"),
        *EDGES,
        ("confidence", pa.float32()),
        ("corrected", pa.bool_()),
        ("chars", pa.list_(CHAR)),
        ("origin", pa.string()),
    ],
    {VERSION_KEY: str(FORMAT_VERSION)},
)


def words_table(page: Page, sha256: str | None) -> pa.Table:
    words = list(page.words)
    chars = [char for word in words for char in word.chars]
    lengths = [len(word.chars) for word in words]
    starts = [0, *accumulate(lengths)][:-1]
    edges = (
        np.fromiter(chain.from_iterable([c.box for c in chars]), np.int32, 4 * len(chars))
        .reshape(-1, 4)
        .T
    )
    char_columns: list[Any] = [
        [c.text for c in chars],
        [c.confidence for c in chars],
        *edges,
        [c.angle for c in chars],
        [c.raised for c in chars],
    ]
    columns: list[Any] = [
        [page.source] * len(words),
        [sha256] * len(words),
        [word.text for word in words],
        [page.number] * len(words),
        [line.region for line in page.lines for _ in line.words],
        [number for number, line in enumerate(page.lines, 1) for _ in line.words],
        [number for line in page.lines for number in range(1, len(line.words) + 1)],
        [word.row for word in words],
        [word.column for word in words],
        *np.minimum.reduceat(edges[:2], starts, axis=1),
        *np.maximum.reduceat(edges[2:], starts, axis=1),
        [word.confidence for word in words],
        [word.corrected for word in words],
        lists_of(lengths, char_columns, CHAR),
        [word.origin for word in words],
    ]
    return table_of(columns, WORDS)


def lines_from(words: pa.Table) -> tuple[Line, ...]:
    """From a table of any format version."""
    return tuple(
        Line(tuple(map(_word, group)), region)
        for (region, _), group in groupby(words.to_pylist(), lambda w: (w["region"], w["line"]))
    )


def box_from(stored: dict[str, Any]) -> Box:
    return Box(stored["left"], stored["top"], stored["right"], stored["bottom"])


def _word(stored: dict[str, Any]) -> Word:
    chars = tuple(
        Char(c["text"], c["confidence"], box_from(c), c["angle"], c.get("raised", False))
        for c in stored["chars"]
    )
    origin = stored.get("origin", "person" if stored["corrected"] else "ocr")
    return Word(chars, stored["confidence"], stored["row"], stored["column"], origin)
