"""The two Parquet tables, and their conversion to and from pages."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from digitize.page import Language, Page, Region, Status, Word, regions_around
from digitize.page.columns import column, lists_of, table_of, times_in
from digitize.page.table import EDGES, WORDS, box_from, lines_from, typed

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
#: In a `pages` file's metadata: each row's `raised`, which search needs without opening the words.
RAISED_KEY = b"digitize.raised"
#: The words that a page is taken to hold when none of it was read.
USUAL_WORDS = 200
#: The most words that are put down to a page's unread part.
MOST_UNREAD_WORDS = 1000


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
    #: The places in `text` of its raised characters. It is not a column.
    raised: tuple[int, ...] = ()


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
        raised=_raised(page),
    )


def revised_row(row: PageRow, page: Page) -> PageRow:
    """The row of a page that was changed without being read again."""
    return replace(page_row(page, row, row.seconds), read_at=row.read_at)


def _placed_words(page: Page) -> Iterator[tuple[int, Word]]:
    """Each word, after where it starts in the page's text."""
    text, end = page.text, 0
    for word in page.words:
        start = text.index(word.text, end)
        end = start + len(word.text)
        yield start, word


def _raised(page: Page) -> tuple[int, ...]:
    places: list[int] = []
    if any(char.raised for word in page.words for char in word.chars):
        for start, word in _placed_words(page):
            for char in word.chars:
                places += range(start, start + len(char.text)) if char.raised else ()
                start += len(char.text)
    return tuple(places)


def expected_errors(words: int, confidence: float | None, unread: float) -> float:
    """How many of a page's words are wrong or missing."""
    if not words:
        return USUAL_WORDS * unread
    missing = words * unread / (1 - unread) if unread < 1 else MOST_UNREAD_WORDS
    return words * (1 - (confidence or 0)) + min(missing, MOST_UNREAD_WORDS)


def failed_row(origin: Origin, number: int | None, error: str) -> PageRow:
    # A library's message may quote a file name that is not UTF-8.
    error = error.encode("utf-8", "backslashreplace").decode()
    return page_row(Page(origin.source, number, "failed", error=error), origin)


def pages_table(rows: Sequence[PageRow]) -> pa.Table:
    regions = [(r.number, r.role, r.language, *r.box, r.continues) for x in rows for r in x.regions]
    columns = [
        *([getattr(row, name) for row in rows] for name in PAGES.names[:-1]),
        lists_of(
            [len(row.regions) for row in rows],
            list(zip(*regions, strict=True)) or [()] * _REGION.num_fields,
            _REGION,
        ),
    ]
    raised = {str(row.page): list(row.raised) for row in rows if row.raised}
    return _with_raised(table_of(columns, PAGES), raised)


def spliced(stored: pa.Table, dropped: set[int], rows: Sequence[PageRow]) -> pa.Table:
    """The table without the rows at some places and with others, in order of page.

    The rows that stay never become Python objects, so a long book costs little.
    """
    numbers, added = stored["page"].to_pylist(), pages_table(rows)
    raised = raised_in(stored)
    for place in dropped:
        raised.pop(str(numbers[place]), None)
    numbers += [row.page for row in rows]
    order = sorted(set(range(len(numbers))) - dropped, key=lambda place: numbers[place] or 0)
    both = pa.concat_tables([stored.cast(PAGES), added])
    return _with_raised(both.take(column(order, pa.int32())), raised | raised_in(added))


def raised_in(pages: pa.Table) -> dict[str, list[int]]:
    """By page number."""
    stored = (pages.schema.metadata or {}).get(RAISED_KEY)
    return json.loads(stored) if stored else {}


def _with_raised(pages: pa.Table, raised: dict[str, list[int]]) -> pa.Table:
    extra = {RAISED_KEY: json.dumps(raised, separators=(",", ":"))} if raised else {}
    return pages.replace_schema_metadata(PAGES.metadata | extra)


def rows_from(pages: pa.Table) -> list[PageRow]:
    """From a table of any format version."""
    known = [name for name in PAGES.names if name in pages.column_names and name != "read_at"]
    rows, raised = pages.select(known).to_pylist(), raised_in(pages)
    return [
        PageRow(
            **row | {"regions": tuple(map(_region, row.get("regions") or ()))},
            read_at=read_at,
            raised=tuple(raised.get(str(row["page"]), ())),
        )
        for row, read_at in zip(rows, times_in(pages["read_at"]), strict=True)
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
