"""Phrases, the units of layout: runs of words with no gap that could be a gutter."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from digitize.arrays import Array
from digitize.ocr.recognize.readings import Reading, ReadWord

#: No gutter is narrower than this many cores.
LEAST_GUTTER = 0.7
#: Phrases whose middles are within this many cores of level are in one row.
SAME_ROW = 0.65
#: A piece of a line is tried against this many of the rows above it.
ROWS_BACK = 3


class Placed(NamedTuple):
    word: ReadWord
    row: int | None = None
    column: int | None = None


#: Lines of words that are read as one piece: a column, a heading, a table.
Block = list[list[Placed]]


@dataclass(eq=False)
class Phrase:
    words: list[ReadWord]
    left: float
    right: float
    #: The header line and the baseline.
    top: float
    bottom: float
    #: Which line it was read as part of.
    line: int
    #: A ruled table stands among the phrases as one large phrase.
    table: Block = field(default_factory=list)

    @property
    def core(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def phrases_of(readings: Iterable[Reading], upright_rules: Array) -> list[Phrase]:
    phrases, rules = [], upright_rules.tolist()
    for line, reading in enumerate(readings):
        track = reading.track
        gutter, y = LEAST_GUTTER * track.core, track.ys[0]
        walls = [(x0 + x1) / 2 for x0, y0, x1, y1 in rules if y0 < y + track.core and y < y1]
        runs = [reading.words[:1]]
        for before, word in pairwise(reading.words):
            start, end = before.right - gutter / 2, word.left + gutter / 2
            if word.left - before.right > gutter or any(start < x < end for x in walls):
                runs.append([])
            runs[-1].append(word)
        tops = track.header([(run[0].left + run[-1].right) / 2 for run in runs]).tolist()
        for run, top in zip(runs, tops, strict=True):
            left, right = run[0].left, run[-1].right
            # Ruled columns may be set closer than any gutter, so keep their text off the rule.
            for x in walls:
                if x < (left + right) / 2:
                    left = min(max(left, x + gutter), right - 1) if left > x - gutter else left
                else:
                    right = max(min(right, x - gutter), left + 1) if right < x + gutter else right
            phrases.append(Phrase(run, left, right, top, top + track.core, line))
    return phrases


def usual_core(phrases: Iterable[Phrase]) -> float:
    return median([phrase.core for phrase in phrases for _ in phrase.words] or [1.0])


def rows_of(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """Phrases as rows from the top down, each from left to right."""
    in_lines = sorted(phrases, key=lambda phrase: (phrase.line, phrase.left))
    pieces = [list(piece) for _, piece in groupby(in_lines, key=lambda phrase: phrase.line)]
    rows: list[list[Phrase]] = []
    for piece in sorted(pieces, key=lambda piece: piece[0].middle + piece[-1].middle):
        row = next((row for row in rows[: -ROWS_BACK - 1 : -1] if _continues(row, piece)), None)
        if row is None:
            rows.append(piece)
        else:
            row += piece
    return [sorted(row, key=lambda phrase: phrase.left) for row in rows]


def words_of(phrases: Iterable[Phrase]) -> list[ReadWord]:
    return [word for phrase in phrases for word in phrase.words]


def _continues(row: list[Phrase], piece: list[Phrase]) -> bool:
    """Whether the piece is level with the phrase of the row that is nearest to it."""
    first, last = piece[0], piece[-1]
    a = min(row, key=lambda phrase: max(phrase.left - last.right, first.left - phrase.right))
    b = first if a.left < first.left else last
    core = (a.core + b.core) / 2
    if a.table or b.table or abs(a.middle - b.middle) >= SAME_ROW * core:
        return False
    return all(max(a.left - b.right, b.left - a.right) > -core for b in piece)
