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

from digitize.export.hyphens import Hyphens
from digitize.page import Box, Char, Language, Line, Origin, Page, Region, Word, regions_around
from digitize.store.results import Results
from digitize.store.tables import PageRow, page_from

NOT_READ = "it has not been read yet"


class Volume:
    def __init__(self, results: Results, rows: list[PageRow]) -> None:
        self.results, self.rows = results, rows
        self.title = PurePosixPath(results.source).stem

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


def passages(page: Page) -> list[tuple[Region, list[Line]]]:
    """Each region with its lines, in reading order. Lines that no region claims get one."""
    lines: dict[int, list[Line]] = {}
    for line in page.lines:
        lines.setdefault(line.region, []).append(line)
    regions = {region.number: region for region in page.regions}
    for number in lines.keys() - regions.keys():
        (regions[number],) = regions_around(lines[number])
    return [
        (region, lines.get(number, []))
        for number, region in sorted(regions.items())
        if number in lines or region.role in ("picture", "unread")
    ]


def upright(box: Box, rotation: int) -> Box:
    """The box on a page that is turned until it reads upright. Only differences mean anything."""
    for _ in range(rotation // 90):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def cells_of(line: Line, rotation: int) -> Iterator[tuple[int, list[list[Word]]]]:
    """Each filled cell of a table's row: its column, and its words by printed line."""
    for column, words in groupby(line.words, lambda word: word.column or 1):
        first, *rest = words
        printed = [[first]]
        for word in rest:
            above, box = upright(printed[-1][-1].box, rotation), upright(word.box, rotation)
            if box.left < above.right and 2 * box.top > above.top + above.bottom:
                printed.append([])
            printed[-1].append(word)
        yield column, printed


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
    origins: list[Origin] = ["person" if corrected else "ocr" for corrected in column("corrected")]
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
