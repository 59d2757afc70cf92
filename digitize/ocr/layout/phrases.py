"""Phrases, the units of layout: runs of words with no gap that could be a gutter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from digitize.ocr.layout.measures import FLUSH, INDENT
from digitize.ocr.layout.warp import Warp
from digitize.ocr.recognize.readings import Reading, ReadWord

if TYPE_CHECKING:
    from digitize.ocr.layout.passages import Passage


#: The detector ends a line at any gutter that is narrower than this many cores.
WIDEST_SPACE = 1.4


class Placed(NamedTuple):
    word: ReadWord
    row: int | None = None
    column: int | None = None


#: A region's lines of words.
Block = list[list[Placed]]


@dataclass(eq=False, slots=True)
class Phrase:
    words: list[ReadWord]
    left: float
    right: float
    #: The header line and the baseline, half way along.
    top: float
    bottom: float
    #: Which line it was read as part of.
    line: int
    #: How far its header line falls from the left end to the right.
    fall: float = 0.0
    #: What was added to its words' x to stand the page's margins upright.
    shift: float = 0.0
    in_picture: bool = False
    #: Its cell, once it is in a table.
    column: int | None = None
    #: A table or a box, already arranged, stands among the phrases as one large phrase.
    held: Sequence[Passage] = ()
    core: float = field(init=False)
    middle: float = field(init=False)
    _text: str = field(init=False, default="")

    def __post_init__(self) -> None:
        self.core, self.middle = self.bottom - self.top, (self.top + self.bottom) / 2

    @property
    def text(self) -> str:
        if not self._text:
            self._text = " ".join(["".join([a.text for a in w.aksharas]) for w in self.words])
        return self._text

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_turned(self) -> bool:
        return bool(self.words and self.words[0].aksharas[0].angle)

    def middle_at(self, x: float) -> float:
        if self.left < x < self.right:
            return self.middle + self.fall * ((x - self.left) / (self.right - self.left) - 0.5)
        return self.middle + self.fall * (0.5 if x > self.left else -0.5)

    def part(self, words: list[ReadWord]) -> Phrase:
        left, right = words[0].left + self.shift, words[-1].right + self.shift
        start, end = self.middle_at(left), self.middle_at(right)
        top = (start + end - self.core) / 2
        edges = {"left": left, "right": right, "top": top, "bottom": top + self.core}
        return replace(self, words=words, fall=end - start, **edges)  # type: ignore[arg-type]


class Row(list[Phrase]):
    """Phrases that are read as one line."""

    __slots__ = ("bottom", "core", "left", "right", "top", "width")

    def __init__(self, phrases: list[Phrase]) -> None:
        self.extend(phrases)
        widest = phrases[0]
        left, top, right, bottom = widest.left, widest.top, widest.right, widest.bottom
        for phrase in phrases[1:]:
            left, right = min(left, phrase.left), max(right, phrase.right)
            top, bottom = min(top, phrase.top), max(bottom, phrase.bottom)
            if phrase.right - phrase.left > widest.right - widest.left:
                widest = phrase
        self.left, self.top, self.right, self.bottom = left, top, right, bottom
        self.width, self.core = right - left, widest.core

    @property
    def text(self) -> str:
        return self[0].text if len(self) == 1 else " ".join([phrase.text for phrase in self])

    def middle_at(self, x: float) -> float:
        for phrase in self:
            if phrase.right > x:
                break
        return phrase.middle_at(x)

    def drop_to(self, other: Row) -> float:
        """Measured where both are, since lines curve."""
        x = max(self.left, other.left)
        return other.middle_at(x) - self.middle_at(x)


def phrases_of(readings: Sequence[Reading], warp: Warp) -> list[Phrase]:
    found = []
    xs: list[float] = []
    ys: list[float] = []
    for line, reading in enumerate(readings):
        track, words = reading.track, reading.words
        runs, widest = [words[:1]], np.inf if track.turn else WIDEST_SPACE * track.core
        for before, word in pairwise(words):
            if word.aksharas[0].left - before.aksharas[-1].right > widest:
                runs.append([])
            runs[-1].append(word)
        ends = [x for run in runs for x in (run[0].left, run[-1].right)]
        xs += [track.left, track.right] if track.turn else ends
        ys += track.header(xs[len(ys) :]).tolist()
        found += [(run, line, track) for run in runs]
    starts, stops = warp.undone(np.array([xs, ys]).T).reshape(-1, 2, 2).transpose(1, 0, 2).tolist()
    return [
        Phrase(
            run, left, right, (y0 + y1) / 2, (y0 + y1) / 2 + track.core,
            line, y1 - y0, left - x, track.in_picture,
        )
        for (run, line, track), (left, y0), (right, y1), x in zip(
            found, starts, stops, xs[::2], strict=True
        )
    ]  # fmt: skip


def middle_of(values: Iterable[float], default: float = 0.0) -> float:
    """The upper median."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2] if ordered else default


def usual_core(phrases: Iterable[Phrase]) -> float:
    """That of the median word."""
    cores: list[float] = []
    for phrase in phrases:
        cores += [phrase.core] * len(phrase.words)
    return middle_of(cores, 1.0)


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    """Rows from the top down. Each grows from left to right, and so can follow a curve."""
    ordered = sorted(phrases, key=lambda phrase: phrase.left)
    step = middle_of([phrase.core for phrase in ordered if not phrase.held], 1.0)
    runs: list[list[Phrase]] = []
    of_line: dict[int, list[Phrase]] = {}
    passing: dict[int, list[list[Phrase]]] = defaultdict(list)
    for phrase in ordered:
        if phrase.held:
            runs.append([phrase])
            continue
        y = phrase.middle - phrase.fall / 2
        run = of_line.get(phrase.line)
        if run is None:
            nearest, at = 1.0, int(y // step)
            for other in (*passing[at - 1], *passing[at], *passing[at + 1]):
                last = other[-1]
                core = (last.core + phrase.core) / 2
                off = abs(last.middle + last.fall / 2 - y) / (FLUSH * core)
                if off < nearest and phrase.left > last.right - INDENT * core:
                    nearest, run = off, other
        if run is None:
            runs.append(run := [])
        run.append(phrase)
        of_line[phrase.line] = run
        passing[int((y + phrase.fall) // step)].append(run)
    rows = sorted(map(Row, runs), key=lambda row: row[0].middle + row[-1].middle)
    for n in range(1, len(rows)):
        # A short line can lie wholly above the middle of the curved one that it follows.
        at = n
        while at and rows[at - 1].drop_to(rows[at]) < 0:
            rows[at - 1], rows[at] = rows[at], rows[at - 1]
            at -= 1
    return rows


def words_of(phrases: Iterable[Phrase]) -> list[ReadWord]:
    return [word for phrase in phrases for word in phrase.words]


def joined(rows: Iterable[Iterable[Phrase]]) -> list[Phrase]:
    return [phrase for row in rows for phrase in row]


def without(phrases: Iterable[Phrase], taken: Iterable[Phrase]) -> list[Phrase]:
    gone = set(taken)
    return [phrase for phrase in phrases if phrase not in gone]
