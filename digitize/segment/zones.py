"""The explicit splitter: a strip's three zones, and where its middle zone might be cut."""

from typing import NamedTuple

import cv2
import numpy as np

from digitize import strip
from digitize.arrays import Array
from digitize.classifiers.glyph import SIZE

INK = 110
#: The rows of each zone. The middle one is cut below the header line, which joins all letters.
_BASELINE = strip.HEADER + strip.CORE
UPPER, MIDDLE, LOWER = (
    np.s_[: strip.HEADER],
    np.s_[strip.HEADER - 3 : _BASELINE + 3],
    np.s_[_BASELINE - 5 :],
)
UNDER_HEADER = np.s_[strip.HEADER + 3 : _BASELINE - 1]
#: In columns: a space, the widest cluster, and the narrowest piece that may be letters touching.
SPACE, WIDEST, TOUCHING = 4, 44, 13
MOST_PIECES = 5


class Span(NamedTuple):
    left: int
    right: int


def word_spans(image: Array) -> list[Span]:
    return _runs(_inked(image[strip.HEADER - 3 : _BASELINE + 2]), SPACE)


def pieces_of(image: Array, word: Span) -> list[Span]:
    """What hangs apart once the header line is removed, cut again where letters may touch."""
    window = image[:, word.left : word.right]
    inked = _inked(window[UNDER_HEADER])
    # Quotes and full stops lie outside those rows, and have no header line over them.
    for left, right in _runs(_inked(window[strip.HEADER - 3 : _BASELINE + 2]), 1):
        inked[left:right] |= not inked[left:right].any()
    weight = window[UNDER_HEADER].sum(axis=0, dtype=int)
    pieces = []
    for left, right in _runs(inked, 1):
        cuts = [left]
        for x in range(left + 2, right - 1) if right - left >= TOUCHING else ():
            thinnest = weight[x] <= weight[max(left, x - 2) : x + 3].min() and weight[x] < 1.5 * 255
            if (
                thinnest
                and x - cuts[-1] > 2
                and min(weight[cuts[-1] : x].max(), weight[x:right].max()) > 4 * 255
            ):
                cuts.append(x)
        pieces += [
            Span(word.left + a, word.left + b)
            for a, b in zip(cuts, [*cuts[1:], right], strict=True)
        ]
    return pieces


def candidates(pieces: list[Span]) -> list[tuple[int, int]]:
    """The runs of pieces, as first and end, that could be one letter or cluster."""
    return [
        (first, end)
        for end in range(1, len(pieces) + 1)
        for first in range(max(0, end - MOST_PIECES), end)
        if first == end - 1 or pieces[end - 1].right - pieces[first].left <= WIDEST
    ]


def is_joined(image: Array, span: Span) -> bool:
    """Whether the header line runs on from one of its sides."""
    header = _inked(image[strip.HEADER - 2 : strip.HEADER + 2])
    return bool(
        header[max(0, span.left - 4) : span.left].all() or header[span.right : span.right + 4].all()
    )


def middle_glyph(image: Array, span: Span) -> Array:
    """At a fixed scale unless it is too wide, since size and height tell letters from marks."""
    width = min(SIZE - 2, max(2, round(1.4 * (span.right - span.left))))
    glyph = np.zeros((SIZE, SIZE), np.uint8)
    left = (SIZE - width) // 2
    glyph[:, left : left + width] = cv2.resize(image[MIDDLE, span.left : span.right], (width, SIZE))
    return glyph


def outer_glyph(image: Array, span: Span, zone: slice) -> Array:
    """What lies above or below a letter's right side, where its marks attach."""
    before = 16 if zone == LOWER else 13
    matrix = np.array([[1, 0, before - span.right], [0, 1, 0]], np.float32)
    left = max(0, span.right - before)
    matrix[0, 2] += left
    window = cv2.warpAffine(image[zone, left : left + 22], matrix, (22, len(image[zone])))
    return cv2.resize(window, (SIZE, SIZE))


def _inked(rows: Array) -> Array:
    return rows.max(axis=0) > INK


def _runs(inked: Array, least_gap: int) -> list[Span]:
    columns = np.flatnonzero(inked)
    breaks = np.flatnonzero(np.diff(columns) > least_gap) + 1
    return [Span(int(run[0]), int(run[-1]) + 1) for run in np.split(columns, breaks) if len(run)]
