"""A page as ALTO and hOCR both set it out: regions, cells, printed lines and broken words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import NamedTuple

from digitize.export.hyphens import Hyphens
from digitize.export.passages import cells_of, passages
from digitize.page import Box, Line, Page, Region, Role, Word


@dataclass(slots=True)
class Token:
    #: Its line and its place in it, as the `words` table counts them.
    name: str
    word: Word
    text: str
    box: Box
    #: The whole word, if a line's end cuts it in two, and which half this is: 1 or 2.
    whole: str = ""
    half: int = 0

    @property
    def raised(self) -> bool:
        return all(char.raised for char in self.word.chars)


class PrintedLine(NamedTuple):
    name: str
    tokens: list[Token]
    box: Box


class Part(NamedTuple):
    """A table's cell, or all of another region's text."""

    lines: list[PrintedLine]
    row: int | None = None
    column: int | None = None

    @property
    def box(self) -> Box:
        return Box.around(line.box for line in self.lines)


class Area(NamedTuple):
    region: Region
    parts: list[Part]

    @property
    def is_table(self) -> bool:
        return bool(self.parts and self.parts[0].row)


@dataclass
class Layout:
    page: Page
    areas: list[Area] = field(default_factory=list)


def layouts_of(pages: Iterable[Page], hyphens: Hyphens) -> Iterator[Layout]:
    """Each is given once the next is known, since a word may run over to it."""
    held: list[Layout] = []
    ends: dict[Role, PrintedLine] = {}
    for page in pages:
        layout, numbers = Layout(page), {id(line): n for n, line in enumerate(page.lines, 1)}
        earlier, ends = ends, {}
        for region, lines in passages(page):
            layout.areas.append(area := Area(region, _parts(lines, numbers, page.rotation)))
            runs = [part.lines for part in area.parts]
            if runs and not area.is_table:
                if region.continues and (end := (earlier | ends).get(region.role)):
                    runs = [[end, *runs[0]]]
                ends[region.role] = runs[0][-1]
            for above, below in (pair for run in runs for pair in pairwise(run)):
                first, second = above.tokens[-1], below.tokens[0]
                if not first.half and hyphens.breaks(first.text, second.text):
                    first.whole = second.whole = first.text[:-1] + second.text
                    first.half, second.half = 1, 2
        yield from held
        held = [layout]
    yield from held


def _parts(lines: list[Line], numbers: dict[int, int], rotation: int) -> list[Part]:
    if not lines:
        return []
    if not lines[0].words[0].row:
        numbered = ((numbers[id(line)], line.words) for line in lines)
        return [Part([_printed(str(n), n, words, count(1)) for n, words in numbered])]
    parts = []
    for row, line in enumerate(lines, 1):
        number, places, pieces = numbers[id(line)], count(1), count(1)
        for column, printed in cells_of(line, rotation):
            cell = [_printed(f"{number}_{next(pieces)}", number, w, places) for w in printed]
            parts.append(Part(cell, row, column))
    return parts


def _printed(name: str, line: int, words: Sequence[Word], places: Iterator[int]) -> PrintedLine:
    # In a volume's pages, each character has its word's box.
    tokens = [Token(f"{line}_{next(places)}", w, w.text, w.chars[0].box) for w in words]
    return PrintedLine(name, tokens, Box.around([token.box for token in tokens]))
