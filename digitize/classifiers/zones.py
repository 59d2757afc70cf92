"""The explicit splitter: a strip's three zones, and where its middle zone might be cut."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.classifiers.glyph import SIZE
from digitize.ocr import strip

#: The rows above the header line.
UPPER = np.s_[: strip.HEADER]
#: Those of the letters. They are cut below the header line, which joins them all.
MIDDLE = np.s_[strip.OVER_HEADER - 1 : strip.BASELINE + 3]
#: Those of the marks at the letters' feet.
LOWER = np.s_[strip.BASELINE - 5 :]
#: Those of the header line.
HEADER = np.s_[strip.OVER_HEADER : strip.UNDER_HEADER - 1]
#: Those of what hangs from it.
HANGING = np.s_[strip.UNDER_HEADER : strip.BASELINE - 1]
#: Those of both, with any full stop.
BODY = np.s_[strip.OVER_HEADER - 1 : strip.BASELINE + 2]
#: A pixel darker than this is ink.
INK = 110
#: A space has more columns than this.
SPACE = 4
#: No cluster has more than this.
WIDEST = 44
#: And no letter that is read whole.
WIDEST_WHOLE = 28
#: A piece of this many may be letters that touch.
TOUCHING = 13
#: They are cut at the thinnest column within this many.
CUT_REACH = 2
#: It has less than this many pixels of ink.
THIN = 1.5
#: Each side of it has a column with more than this many.
STROKE = 4
#: A letter or cluster falls into at most this many pieces.
MOST_PIECES = 5
#: Letters are enlarged by this factor.
ZOOM = 1.4
#: Marks are seen in a window this wide.
MARK_WINDOW = 22
#: For an upper mark, it begins this many columns before the letter's right side.
BEFORE_UPPER = 13
#: And for a lower one, this many.
BEFORE_LOWER = 16


class Span(NamedTuple):
    left: int
    right: int


def word_spans(image: Array) -> list[Span]:
    return _runs(_inked(image[BODY]), SPACE)


def pieces_of(image: Array, word: Span) -> list[Span]:
    """What hangs apart once the header line is removed, cut again where letters may touch."""
    window = image[:, word.left : word.right]
    inked = _inked(window[HANGING])
    # Quotes and full stops lie outside those rows, and have no header line over them.
    for left, right in _runs(_inked(window[BODY]), 1):
        inked[left:right] |= not inked[left:right].any()
    weight = (window[HANGING].sum(axis=0) / 255).tolist()
    pieces = []
    for left, right in _runs(inked, 1):
        cuts = [left]
        for x in range(left + CUT_REACH, right - 1) if right - left >= TOUCHING else ():
            thinnest = THIN > weight[x] == min(weight[x - CUT_REACH : x + CUT_REACH + 1])
            if (
                thinnest
                and x - cuts[-1] > CUT_REACH
                and min(max(weight[cuts[-1] : x]), max(weight[x:right])) > STROKE
            ):
                cuts.append(x)
        pieces += [
            Span(word.left + a, word.left + b)
            for a, b in zip(cuts, [*cuts[1:], right], strict=True)
        ]
    return pieces


def candidates(pieces: list[Span]) -> list[tuple[int, int]]:
    """The runs of pieces, as first and end, that could be one letter or cluster."""
    runs = ((n, len(first_letters(pieces[n:]))) for n in range(len(pieces)))
    return [(first, first + n + 1) for first, count in runs for n in range(count)]


def first_letters(pieces: list[Span], widest: int = WIDEST) -> list[Span]:
    """The spans of the first piece, the first two and so on, while they could be one letter."""
    spans = [Span(pieces[0].left, piece.right) for piece in pieces[:MOST_PIECES]]
    return spans[:1] + [span for span in spans[1:] if span.right - span.left <= widest]


def may_have_mark(image: Array, span: Span, zone: slice) -> bool:
    """Whether there is any ink above a letter's header line, or under its baseline."""
    rows = image[strip.BASELINE + 1 :] if zone == LOWER else image[: strip.OVER_HEADER - 1]
    return bool(rows[:, max(0, span.left - 1) : span.right + 2].max() > INK)


def is_joined(image: Array, span: Span) -> bool:
    """Whether the header line runs on from one of its sides."""
    sides = np.s_[max(0, span.left - SPACE) : span.left], np.s_[span.right : span.right + SPACE]
    return any(_inked(image[HEADER, side]).all() for side in sides)


def whole_glyph(image: Array, span: Span) -> Array:
    columns = image[:, max(0, span.left - 1) : span.right + 1]
    return cv2.copyMakeBorder(columns, 2, 2, 2, 2, cv2.BORDER_CONSTANT)


def middle_glyph(image: Array, span: Span) -> Array:
    """At a fixed scale unless it is too wide, since size and height tell letters from marks."""
    width = min(SIZE - 2, max(2, round(ZOOM * (span.right - span.left))))
    glyph = np.zeros((SIZE, SIZE), np.uint8)
    left = (SIZE - width) // 2
    glyph[:, left : left + width] = cv2.resize(image[MIDDLE, span.left : span.right], (width, SIZE))
    return glyph


def outer_glyph(image: Array, span: Span, zone: slice) -> Array:
    """What lies above or below a letter's right side, where its marks attach."""
    before = BEFORE_LOWER if zone == LOWER else BEFORE_UPPER
    matrix = np.array([[1, 0, before - span.right], [0, 1, 0]], np.float32)
    window = cv2.warpAffine(image[zone], matrix, (MARK_WINDOW, len(image[zone])))
    return cv2.resize(window, (SIZE, SIZE))


def _inked(rows: Array) -> Array:
    return rows.max(axis=0) > INK


def _runs(inked: Array, least_gap: int) -> list[Span]:
    """Runs of inked columns, parted by this many blank ones."""
    pattern = b"\1+(?:\0{0,%d}\1+)*" % (least_gap - 1)
    return [Span(*run.span()) for run in re.finditer(pattern, inked.tobytes())]
