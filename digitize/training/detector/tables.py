"""Tables, ruled or not, with at times a head on its side."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from digitize.training.detector.canvas import Canvas
from digitize.training.detector.draft import Draft
from digitize.training.detector.font import Font
from digitize.training.detector.labels import SIDE, Box, turned
from digitize.training.detector.ornaments import tint


class Column(NamedTuple):
    left: float
    right: float
    numeric: bool
    #: From 0 for flush left to 1 for flush right.
    align: float


def table(draft: Draft, box: Box) -> float:
    (left, top, right, bottom), rng, canvas = box, draft.rng, draft.canvas
    font, pen = draft.font(rng.uniform(0.8, 1.1), 0.8), draft.pen()
    core, across, down = font.core, draft.chance(0.65), draft.chance(0.7)
    columns = _columns(draft, left, right, core)
    pad = max(3.5, core * (rng.uniform(0.4, 1) if down else rng.uniform(0.8, 1.5)))
    spare = core * rng.uniform(0.1, 1.2) * (across or draft.chance(0.4))
    pitch, filled = min(draft.pitch(font), max(2.2 * core, 6.2)), rng.uniform(0.6, 1.2)
    shaded = draft.chance(0.3) and not draft.in_panel
    y = top = top + core / 2
    for row in range(rng.randint(2, 18)):
        turns = rng.choice((1, 1, 1, 3)) if not row and draft.chance(0.3) else 0
        lines = rng.randint(3, 7) if turns else rng.choice((1, 1, 1, 1, 2, 3))
        if (end := y + lines * pitch + spare) > bottom:
            break
        if across or row < 2:
            canvas.rule((left, y, right, y), pen)
        if shaded and (not row or (row % 2 == 0 and filled > 1)):
            tint(draft, (left, y, right, end), not row and draft.chance(0.5))
        for start, stop, numeric, align in columns:
            if turns and numeric and stop - start - 2 * pad > core:
                _sideways(draft, (start + 1, y + 2, stop - 1, end - 2), font, turns)
            elif draft.chance(filled):
                cell = Column(start + pad, stop - pad, numeric and row > 0, align)
                count = 1 if cell.numeric else rng.randint(1, min(lines, 3))
                first = y + (spare + pitch - core + (lines - count) * pitch * (align == 0.5)) / 2
                for n in range(count):
                    _cell_line(draft, font, cell, first + n * pitch)
        y = end
    if y > top:
        canvas.rule((left, y, right, y), pen)
        for x in [left, *(column.right for column in columns)] * down:
            canvas.rule((x, top, x, y), pen)
    return y + core / 2


def _columns(draft: Draft, left: float, right: float, core: float) -> list[Column]:
    count = draft.rng.randint(2, max(2, min(14, int((right - left) / core / 6))))
    shares = draft.rng.choices((1, 1, 1.5, 2, 4), k=count)
    edges = (left + (right - left) * np.cumsum([0, *shares]) / sum(shares)).tolist()
    return [
        Column(start, stop, share < 2 and draft.chance(0.8), draft.rng.choice((0, 0.5, 0.5, 1)))
        for (start, stop), share in zip(pairwise(edges), shares, strict=True)
    ]


def _cell_line(draft: Draft, font: Font, cell: Column, y: float) -> None:
    room = cell.right - cell.left
    if cell.numeric:
        words = [font.sign() if draft.chance(0.15) else font.number()]
    else:
        words = font.fill(room * draft.rng.uniform(0.5, 1))
    if words and (spare := room - font.measure(words)) >= 0:
        draft.canvas.write(font, words, cell.left + cell.align * spare, y)


def _sideways(draft: Draft, box: Box, font: Font, turns: int) -> None:
    left, top, right, bottom = (round(edge / 2) * 2 for edge in box)
    width, height = right - left, bottom - top
    if min(left, top) < 0 or max(right, bottom) > SIDE or min(width, height) < 8:
        return
    cell = Canvas(height, width)
    count = min(draft.rng.randint(1, 2), max(1, int(width / font.core / 2.1)))
    for n in range(count):
        cell.write(font, font.fill(height - 4), 2, width / 2 + font.core * (2 * n - count + 0.5))
    draft.canvas.paste(np.rot90(cell.ink, turns), left, top)
    flags = draft.canvas.labels[2, top // 2 : bottom // 2, left // 2 : right // 2]
    flags |= turned(cell.labels, turns)[2]
