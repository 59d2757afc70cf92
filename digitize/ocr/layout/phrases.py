"""Phrases, the units of layout: runs of words with no gap that could be a gutter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from digitize.ocr.layout.measures import FLUSH, INDENT, PROSE_WIDTH, SEVERAL
from digitize.ocr.recognize.readings import Reading, ReadWord

if TYPE_CHECKING:
    from digitize.ocr.layout.passages import Passage

#: On a straightened page, margins still lean by up to this much across for each unit down.
MOST_LEAN = 0.04
#: The lean is measured on about this many lines.
LEAN_SAMPLE = 40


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

    def __post_init__(self) -> None:
        self.core, self.middle = self.bottom - self.top, (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_turned(self) -> bool:
        return bool(self.words and self.words[0].aksharas[0].angle)

    def middle_at(self, x: float) -> float:
        along = (x - self.left) / (self.right - self.left or 1)
        return self.middle + self.fall * (min(max(along, 0), 1) - 0.5)

    def part(self, words: list[ReadWord]) -> Phrase:
        left, right = words[0].left + self.shift, words[-1].right + self.shift
        start, end = self.middle_at(left), self.middle_at(right)
        top = (start + end - self.core) / 2
        edges = {"left": left, "right": right, "top": top, "bottom": top + self.core}
        return replace(self, words=words, fall=end - start, **edges)  # type: ignore[arg-type]


class Row(list[Phrase]):
    """Phrases that are read as one line."""

    def __init__(self, phrases: list[Phrase]) -> None:
        super().__init__(phrases)
        self.left, self.right = min([p.left for p in phrases]), max([p.right for p in phrases])
        self.top, self.bottom = min([p.top for p in phrases]), max([p.bottom for p in phrases])
        self.width = self.right - self.left
        self.core = max(phrases, key=lambda phrase: phrase.right - phrase.left).core
        self._text: str | None = None

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = " ".join([word.text for phrase in self for word in phrase.words])
        return self._text

    def middle_at(self, x: float) -> float:
        return next((phrase for phrase in self if phrase.right > x), self[-1]).middle_at(x)

    def drop_to(self, other: Row) -> float:
        """Measured where both are, since lines curve."""
        x = max(self.left, other.left)
        return other.middle_at(x) - self.middle_at(x)


def phrases_of(readings: Sequence[Reading], lean: Lean) -> list[Phrase]:
    phrases = []
    for line, reading in enumerate(readings):
        track, words = reading.track, reading.words
        runs, widest = [words[:1]], np.inf if track.turn else INDENT * track.core
        for before, word in pairwise(words):
            if word.left - before.right > widest:
                runs.append([])
            runs[-1].append(word)
        ends = [x for run in runs for x in (run[0].left, run[-1].right)]
        ends = [track.left, track.right] if track.turn else ends
        ys = track.header(ends).tolist()
        for n, run in enumerate(runs):
            top, fall = (ys[2 * n] + ys[2 * n + 1]) / 2, ys[2 * n + 1] - ys[2 * n]
            shift = lean.shift(top)
            edges = ends[2 * n] + shift, ends[2 * n + 1] + shift, top, top + track.core
            phrases.append(Phrase(run, *edges, line, fall, shift, track.in_picture))
    return phrases


class Lean:
    """How far a page's margins are from upright when its lines are level."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        long = [r.track for r in readings if r.track.length > PROSE_WIDTH / 2]
        long = long[:: len(long) // LEAN_SAMPLE + 1]
        self._slope = self._level = 0.0
        if len(long) > 2 * SEVERAL:
            xs = np.array([[track.left for track in long], [track.right for track in long]])
            ys = np.array([track.ys[0] for track in long])
            across, down = xs[:, None] - xs[..., None], ys - ys[:, None]
            flush = (abs(across) < MOST_LEAN * down) & (down > PROSE_WIDTH * long[0].core)
            slopes = np.sort(across[flush] / np.broadcast_to(down, across.shape)[flush])
            if len(slopes) > len(long):
                self._slope, self._level = float(slopes[len(slopes) // 2]), float(ys.mean())

    def shift(self, y: float) -> float:
        return self._slope * (self._level - y)


def middle_of(values: Iterable[float], default: float = 0.0) -> float:
    """The upper median."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2] if ordered else default


def usual_core(phrases: Iterable[Phrase]) -> float:
    return middle_of([phrase.core for phrase in phrases for _ in phrase.words], 1.0)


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
        if rows[n - 1].drop_to(rows[n]) < 0:
            rows[n - 1], rows[n] = rows[n], rows[n - 1]
    return rows


def words_of(phrases: Iterable[Phrase]) -> list[ReadWord]:
    return [word for phrase in phrases for word in phrase.words]


def joined(rows: Iterable[Iterable[Phrase]]) -> list[Phrase]:
    return [phrase for row in rows for phrase in row]


def without(phrases: Iterable[Phrase], taken: Iterable[Phrase]) -> list[Phrase]:
    gone = set(taken)
    return [phrase for phrase in phrases if phrase not in gone]
