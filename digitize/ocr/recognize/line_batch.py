"""Strips laid end to end, so that a page's lines are read, cut and boxed together."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr import strip
from digitize.ocr.recognize.strips import Strip

#: Columns of paper after each strip.
GAP = 12
#: An akshara reaches at most this many columns from its labels, and so does the cut after it.
REACH = 2 * strip.CORE
#: What a cut costs for any ink at all in its column, beside the ink that it severs.
TOUCH_COST = 200
#: What it costs for each column by which it misses the next akshara's first label.
DISTANCE_COST = 12


def batches(strips: Sequence[Strip], length: int) -> Iterator[list[Strip]]:
    """Consecutive strips, about this many columns at a time."""
    batch: list[Strip] = []
    filled = 0
    for piece in strips:
        batch.append(piece)
        filled += len(piece.xs)
        if filled >= length:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


class LineBatch:
    def __init__(self, strips: Sequence[Strip]) -> None:
        self.strips = strips
        frames = [-(-(len(piece.xs) + GAP) // strip.FRAME) for piece in strips]
        #: The first column of each strip, and then the whole length.
        self.starts = np.append(0, np.cumsum(frames)) * strip.FRAME
        self.image = np.zeros((strip.HEIGHT, self.starts[-1]), np.uint8)
        #: For each column: its x, its header line's y, and the size of its pixels, on the sheet.
        self.places = np.zeros((3, self.starts[-1]), np.float32)
        for piece, start, end in zip(strips, self.starts, self.starts[1:], strict=False):
            self.image[:, start : start + len(piece.xs)] = piece.image
            self.places[0, start:end] = piece.xs[0] + np.arange(end - start) * piece.step
            self.places[1, start:end] = piece.ys[-1]
            self.places[1, start : start + len(piece.xs)] = piece.ys
            self.places[2, start:end] = piece.step

    def cut(self, firsts: Array, lasts: Array, lines: Array, wide: Array) -> Array:
        """Tight boxes (left, top, right, bottom) for aksharas whose labels span these columns.

        A `wide` one stands for a whole word, and reaches as far as its neighbours let it.
        """
        ink = self._own_ink()
        under_header = self.image[strip.UNDER_HEADER : strip.BASELINE]
        weight = under_header.sum(axis=0, dtype=np.int32) + TOUCH_COST * ink.any(axis=0)
        # The network gives a label at its glyph's left edge, or just before.
        lows = lasts[:-1] + strip.FRAME + 1
        highs = np.maximum(firsts[1:] + 1, lows)
        lows = np.maximum(lows, highs - REACH + 1)
        columns = np.minimum(lows[:, None] + np.arange(REACH), highs[:, None])
        columns = np.minimum(columns, len(weight) - 1)
        cuts = (weight[columns] + DISTANCE_COST * (highs[:, None] - columns)).argmin(axis=1)
        cuts = columns[np.arange(len(cuts)), cuts]
        opens = np.diff(lines, prepend=-1) > 0
        lefts = np.where(opens, self.starts[lines], np.append(0, cuts))
        rights = np.where(np.roll(opens, -1), self.starts[lines + 1], np.append(cuts, 0))
        lefts = np.where(wide, lefts, np.maximum(lefts, firsts - REACH))
        rights = np.where(wide, rights, np.minimum(rights, lasts + REACH))
        return _tighten(ink, lefts, np.maximum(rights, lefts + 1), firsts)

    def on_sheet(self, boxes: Array) -> Array:
        left, top, right, bottom = boxes.T
        xs, ys, steps = self.places
        header, step = ys[(left + right) // 2], steps[left]
        return np.column_stack(
            [
                xs[left] - step / 2,
                header + (top - strip.HEADER) * step,
                xs[right - 1] + step / 2,
                header + (bottom - strip.HEADER) * step,
            ]
        )

    def _own_ink(self) -> Array:
        """The ink, less the slices of the lines above and below."""
        ink: Array = (self.image > strip.INK).view(np.uint8)
        above, below = ink[: strip.OVER_HEADER], ink[: strip.BASELINE : -1]
        for zone in (above, below):
            # Ink that reaches the strip's edge and stops short of the core is a neighbour's.
            count, blobs = cv2.connectedComponents(np.ascontiguousarray(zone))
            keep = np.ones(count, np.uint8)
            keep[blobs[0]] = 0
            keep[blobs[-1]] = 1
            zone &= keep.take(blobs)
        return ink


def _tighten(ink: Array, lefts: Array, rights: Array, firsts: Array) -> Array:
    inked = np.flatnonzero(ink.any(axis=0))
    first, last = inked.searchsorted(lefts), inked.searchsorted(rights)
    empty = first == last
    inked = np.append(inked, 0)
    lefts = np.where(empty, firsts, inked[first])
    rights = np.where(empty, firsts, inked[last - 1]) + 1
    totals = cv2.integral(ink)
    rows = np.diff(totals[:, rights] - totals[:, lefts], axis=0) > 0
    tops = np.where(empty, strip.HEADER, rows.argmax(axis=0))
    bottoms = np.where(empty, strip.BASELINE, strip.HEIGHT - rows[::-1].argmax(axis=0))
    return np.column_stack([lefts, tops, rights, bottoms])
