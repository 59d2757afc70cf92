"""One document's stored results, as the exports see them."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from digitize.errors import UnreadableError
from digitize.export.hyphens import Hyphens
from digitize.page import Box, Char, Language, Line, Page, Word
from digitize.store.originals import find_original
from digitize.store.results import Results
from digitize.store.tables import PageRow, page_from

NOT_READ = "it has not been read yet"
#: A document of up to this many pages is held in memory while its exports are written.
SHORT = 20


class Volume:
    def __init__(self, results: Results, rows: list[PageRow]) -> None:
        self.results, self.rows = results, rows
        self.title = PurePosixPath(results.source).stem
        self.is_short = len(rows) <= SHORT

    @property
    def has_scan(self) -> bool:
        return isinstance(self._found, Path)

    @property
    def scan(self) -> Path:
        if isinstance(self._found, UnreadableError):
            raise UnreadableError(str(self._found))
        return self._found

    @cached_property
    def _found(self) -> Path | UnreadableError:
        """Looked for once, since that hashes the file."""
        try:
            return find_original(self.results.out, self.rows[0])
        except UnreadableError as error:
            return error

    @cached_property
    def hyphens(self) -> Hyphens:
        return Hyphens([row.text or "" for row in self.rows])

    @cached_property
    def language(self) -> Language | None:
        """That of most of its text."""
        lengths: Counter[Language] = Counter()
        for row in self.rows:
            if row.language:
                lengths[row.language] += len(row.text or "")
        return max(lengths, key=lengths.__getitem__, default=None)

    @property
    def modified(self) -> str:
        """When it was last read or corrected, as XML writes a time."""
        time = datetime.fromtimestamp(self.results.pages_path.stat().st_mtime, UTC)
        return f"{time:%Y-%m-%dT%H:%M:%SZ}"

    def pages(self) -> Iterator[Page]:
        """Every page up to the last that has a row, one at a time."""
        return iter(self._kept) if self.is_short else self._loaded()

    @cached_property
    def _kept(self) -> list[Page]:
        return list(self._loaded())

    def _loaded(self) -> Iterator[Page]:
        rows = {row.page or 0: row for row in self.rows}
        for number in range(1, max(rows) + 1):
            if row := rows.get(number):
                yield load(self.results, row)
            else:
                yield Page(self.results.source, number, "failed", error=NOT_READ)


def load(results: Results, row: PageRow) -> Page:
    """A page in which each character has its word's box. It loads four times as fast."""
    words = results.words(row)
    return replace(page_from(row, None), lines=_lines(words) if words else ())


def mark_outdated(export: Path) -> None:
    """So that it is written again. An export's age is its time of change."""
    with suppress(FileNotFoundError):
        os.utime(export, (1, 1))


def _lines(table: pa.Table) -> tuple[Line, ...]:
    """A word is one `Char` unless part of it is raised."""

    def column(name: str) -> list[Any]:
        return table[name].to_pylist()

    boxes, confidences = list(map(Box, *map(column, Box._fields))), column("confidence")
    chars: list[tuple[Char, ...]] = list(zip(map(Char, column("text"), confidences, boxes)))
    for index in _with_raised(table["chars"]):
        chars[index] = tuple(
            Char(char["text"], confidences[index], boxes[index], raised=char["raised"])
            for char in table["chars"][index].as_py()
        )
    if "origin" in table.column_names:
        origins = column("origin")
    else:  # Format 1.
        origins = ["person" if corrected else "ocr" for corrected in column("corrected")]
    words = map(Word, chars, confidences, column("row"), column("column"), origins)
    return tuple(
        Line(tuple(islice(words, len(list(group)))), region)
        for (region, _), group in groupby(zip(column("region"), column("line"), strict=True))
    )


def _with_raised(chars: pa.ChunkedArray) -> set[int]:
    lists = chars.combine_chunks()
    if "raised" not in lists.type.value_type.names:  # Format 1.
        return set()
    raised = lists.values.field("raised")
    return set(lists.value_parent_indices().filter(raised).to_pylist() if raised.true_count else ())
