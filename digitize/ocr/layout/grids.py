"""Ruled tables: rules that meet to make cells, read row by row."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from digitize.arrays import Array, connected_groups
from digitize.ocr.layout.phrases import Phrase, Placed, rows_of, usual_core, words_of

#: Rules within this many cores meet, or are one double rule.
TOUCHING = 0.8
#: With more lines of text than this to each ruled row, the rules part columns and not cells.
MOST_LINES_A_ROW = 5


def gather_tables(phrases: list[Phrase], level: Array, upright: Array) -> list[Phrase]:
    """The phrases, with those of each ruled table replaced by one that holds it."""
    reach = TOUCHING * usual_core(phrases)
    for across, down in _grids(level, upright, reach):
        rules = np.vstack([across, down])
        (left, top), (right, bottom) = rules[:, :2].min(axis=0), rules[:, 2:].max(axis=0)
        inside = [
            p
            for p in phrases
            if p.words and left < (p.left + p.right) / 2 < right and top < p.middle < bottom
        ]
        cells: dict[tuple[int, int], list[Phrase]] = defaultdict(list)
        turned = across[:, [1, 0, 3, 2]]
        for phrase in inside:
            x, y = (phrase.left + phrase.right) / 2, phrase.middle
            cells[_band(turned, y, x, reach), _band(down, x, y, reach)].append(phrase)
        rows, columns = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
        if len(rows) < 2 or len(columns) < 2 or len(rows_of(inside)) > MOST_LINES_A_ROW * len(rows):
            continue
        first = int((down[:, 0] < left + reach).any())
        table = [
            [
                Placed(word, number, column + 1 - min(first, columns[0]))
                for column in columns
                for line in rows_of(cells[row, column])
                for word in words_of(line)
            ]
            for number, row in enumerate(rows, 1)
        ]
        taken = set(inside)
        phrases = [phrase for phrase in phrases if phrase not in taken]
        phrases.append(Phrase([], left, right, top, bottom, -len(phrases) - int(top), table))
    return phrases


def _grids(level: Array, upright: Array, reach: float) -> Iterator[tuple[Array, Array]]:
    a, b = level[:, None], upright[None]
    meet = ((a[..., :2] < b[..., 2:] + reach) & (b[..., :2] < a[..., 2:] + reach)).all(axis=2)
    across, down = np.nonzero(meet)
    groups = connected_groups(len(level) + len(upright), across, down + len(level))
    for group in np.unique(groups[across]):
        yield level[groups[: len(level)] == group], upright[groups[len(level) :] == group]


def _band(rules: Array, along: float, beside: float, reach: float) -> int:
    """Which band between upright rules a point lies in. A merged cell takes its first band."""
    places = (rules[:, 0] + rules[:, 2]) / 2
    passed = places[
        (places < along) & (rules[:, 1] < beside + reach) & (rules[:, 3] > beside - reach)
    ]
    if not len(passed):
        return 0
    return int((np.diff(np.sort(places[places <= passed.max()])) > reach).sum()) + 1
