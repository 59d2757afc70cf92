"""The two Parquet tables, format version 1, and their conversion to and from pages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from digitize.atomic import write_bytes
from digitize.errors import DigitizeError
from digitize.page import Box, Char, Line, Page, Status, Word

FORMAT_VERSION = 1
_VERSION_KEY = b"digitize.format"


def _fields(kind: pa.DataType, names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names.split()]


_EDGES = _fields(pa.int32(), "left top right bottom")
_CHAR = pa.struct(
    [("text", pa.string()), ("confidence", pa.float32()), *_EDGES, ("angle", pa.float32())]
)
WORDS = pa.schema(
    [
        *_fields(pa.string(), "source sha256 text"),
        *_fields(pa.int32(), "page region line word row column"),
        *_EDGES,
        ("confidence", pa.float32()),
        ("corrected", pa.bool_()),
        ("chars", pa.list_(_CHAR)),
    ],
    {_VERSION_KEY: str(FORMAT_VERSION)},
)
PAGES = pa.schema(
    [
        *_fields(pa.string(), "source root sha256 status error text recognizer settings"),
        *_fields(pa.int32(), "page width height rotation"),
        *_fields(pa.float32(), "confidence dpi skew seconds"),
        ("read_at", pa.timestamp("us", "UTC")),
    ],
    WORDS.metadata,
)


@dataclass(frozen=True)
class Origin:
    """Which file a result came from, and what read it."""

    source: str
    root: str
    sha256: str | None
    recognizer: str
    settings: str


@dataclass(frozen=True)
class PageRow(Origin):
    status: Status
    error: str | None
    text: str | None
    page: int | None
    width: int | None
    height: int | None
    rotation: int | None
    confidence: float | None
    dpi: float | None
    skew: float | None
    seconds: float
    read_at: datetime


def page_row(page: Page, origin: Origin, seconds: float = 0.0) -> PageRow:
    read = page.status != "failed"
    return PageRow(
        **{field.name: getattr(origin, field.name) for field in fields(Origin)},
        status=page.status,
        error=page.error,
        text=page.text if read else None,
        page=page.number,
        width=page.width,
        height=page.height,
        rotation=page.rotation if read else None,
        confidence=page.confidence,
        dpi=page.dpi,
        skew=page.skew if read else None,
        seconds=seconds,
        read_at=datetime.now(UTC),
    )


def failed_row(origin: Origin, number: int | None, error: str) -> PageRow:
    # A library's message may quote a file name that is not UTF-8.
    error = error.encode("utf-8", "backslashreplace").decode()
    return page_row(Page(origin.source, number, "failed", error=error), origin)


def pages_table(rows: Sequence[PageRow]) -> pa.Table:
    return pa.Table.from_pylist([vars(row) for row in rows], PAGES)


def words_table(page: Page, sha256: str | None) -> pa.Table:
    words = list(page.words)
    chars = [char for word in words for char in word.chars]
    offsets = [0, *accumulate(len(word.chars) for word in words)]
    edges = np.array([edge for char in chars for edge in char.box], np.int32).reshape(-1, 4).T
    char_columns: list[Any] = [
        [c.text for c in chars],
        [c.confidence for c in chars],
        *edges,
        [c.angle for c in chars],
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
        *np.minimum.reduceat(edges[:2], offsets[:-1], axis=1),
        *np.maximum.reduceat(edges[2:], offsets[:-1], axis=1),
        [word.confidence for word in words],
        [word.corrected for word in words],
        pa.ListArray.from_arrays(offsets, _struct(char_columns)),
    ]
    return pa.Table.from_arrays(columns, schema=WORDS)


def _struct(columns: list[Any]) -> pa.StructArray:
    arrays = [pa.array(column, field.type) for column, field in zip(columns, _CHAR, strict=True)]
    return pa.StructArray.from_arrays(arrays, fields=list(_CHAR))


def page_from(row: PageRow, words: pa.Table | None) -> Page:
    """The page that these stored results were views of."""

    def word(stored: dict[str, Any]) -> Word:
        chars = tuple(
            Char(
                c["text"],
                c["confidence"],
                Box(c["left"], c["top"], c["right"], c["bottom"]),
                c["angle"],
            )
            for c in stored["chars"]
        )
        return Word(
            chars, stored["confidence"], stored["row"], stored["column"], stored["corrected"]
        )

    stored = words.to_pylist() if words else []
    lines = tuple(
        Line(tuple(map(word, group)), region)
        for (region, _), group in groupby(stored, key=lambda w: (w["region"], w["line"]))
    )
    turn = row.rotation or 0, row.skew or 0.0
    return Page(
        row.source, row.page, row.status, lines, row.error, row.width, row.height, row.dpi, *turn
    )


def write_table(table: pa.Table, path: Path) -> None:
    """For tables as small as a page's, Snappy takes half the time of Zstandard."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="snappy", use_dictionary=False, write_statistics=False)
    write_bytes(path, memoryview(sink.getvalue()))


def read_table(path: Path) -> pa.Table:
    table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read(use_threads=False)
    version = int((table.schema.metadata or {}).get(_VERSION_KEY, FORMAT_VERSION))
    if version > FORMAT_VERSION:
        raise DigitizeError(f"{path} is from a newer release (format {version}): upgrade digitize")
    return table
