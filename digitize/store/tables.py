"""The two Parquet tables, and their conversion to and from pages."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from digitize.atomic import write_bytes
from digitize.errors import DigitizeError
from digitize.page import Language, Page, Region, Status, regions_around
from digitize.page.table import (
    EDGES,
    FORMAT_VERSION,
    VERSION_KEY,
    WORDS,
    box_from,
    lines_from,
    typed,
)

_REGION = pa.struct(
    [
        ("region", pa.int32()),
        *typed(pa.string(), "role language"),
        *EDGES,
        ("continues", pa.bool_()),
    ]
)
PAGES = pa.schema(
    [
        *typed(pa.string(), "source root sha256 status error text recognizer settings"),
        *typed(pa.int32(), "page width height rotation"),
        *typed(pa.float32(), "confidence dpi skew seconds"),
        ("read_at", pa.timestamp("us", "UTC")),
        ("language", pa.string()),
        ("unread", pa.float32()),
        ("regions", pa.list_(_REGION)),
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
    language: Language | None = None
    unread: float | None = None
    regions: tuple[Region, ...] = ()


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
        language=page.language,
        unread=page.unread if read else None,
        regions=page.regions,
    )


def failed_row(origin: Origin, number: int | None, error: str) -> PageRow:
    # A library's message may quote a file name that is not UTF-8.
    error = error.encode("utf-8", "backslashreplace").decode()
    return page_row(Page(origin.source, number, "failed", error=error), origin)


def pages_table(rows: Sequence[PageRow]) -> pa.Table:
    return pa.Table.from_pylist(
        [vars(row) | {"regions": list(map(_stored, row.regions))} for row in rows], PAGES
    )


def _stored(region: Region) -> dict[str, Any]:
    described = {"role": region.role, "language": region.language, "continues": region.continues}
    return {"region": region.number, **described, **region.box._asdict()}


def rows_from(pages: pa.Table) -> list[PageRow]:
    """From a table of any format version."""
    known = [name for name in PAGES.names if name in pages.column_names]
    return [
        PageRow(**row | {"regions": tuple(map(_region, row.get("regions") or ()))})
        for row in pages.select(known).to_pylist()
    ]


def _region(stored: dict[str, Any]) -> Region:
    return Region(
        stored["region"], stored["role"], box_from(stored), stored["language"], stored["continues"]
    )


def page_from(row: PageRow, words: pa.Table | None) -> Page:
    """The page that these stored results were views of."""
    lines = lines_from(words) if words else ()
    return Page(
        row.source, row.page, row.status, lines, row.error, row.width, row.height, row.dpi,
        row.rotation or 0, row.skew or 0.0,
        row.regions or regions_around(lines), row.language, row.unread or 0.0,
    )  # fmt: skip


def write_table(table: pa.Table, path: Path) -> None:
    """For tables as small as a page's, Snappy takes half the time of Zstandard."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="snappy", use_dictionary=False, write_statistics=False)
    write_bytes(path, memoryview(sink.getvalue()))


def read_table(path: Path) -> pa.Table:
    table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read(use_threads=False)
    version = int((table.schema.metadata or {}).get(VERSION_KEY, FORMAT_VERSION))
    if version > FORMAT_VERSION:
        raise DigitizeError(f"{path} is from a newer release (format {version}): upgrade digitize")
    return table
