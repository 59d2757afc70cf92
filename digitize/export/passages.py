"""A page's lines by region, and a table's words by cell."""

from collections.abc import Iterator
from itertools import groupby

from digitize.page import Line, Page, Region, Word, regions_around
from digitize.store.covering import upright

Passage = tuple[Region, list[Line]]


def passages(page: Page) -> list[Passage]:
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
