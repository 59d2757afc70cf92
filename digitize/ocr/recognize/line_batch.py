"""Strips laid end to end, so that a page's lines are read, cut and boxed together."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import cv2
import numpy as np

from digitize.arrays import Array, rises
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
        self.starts = np.array([0, *accumulate(frames)]) * strip.FRAME
        self.image = np.zeros((strip.HEIGHT, self.starts[-1]), np.uint8)
        #: For each column, its header line's y on the sheet.
        self._headers = np.empty(self.starts[-1], np.float32)
        for piece, (start, end) in zip(strips, pairwise(self.starts.tolist()), strict=True):
            stop = start + len(piece.xs)
            self.image[:, start:stop] = piece.image
            self._headers[start:stop], self._headers[stop:end] = piece.ys, piece.ys[-1]

    def cut(self, firsts: Array, lasts: Array, lines: Array, wide: Array) -> Array:
        """The lefts, tops, rights and bottoms of aksharas whose labels span these columns.

        A `wide` one stands for a whole word, and reaches as far as its neighbours let it.
        One with no ink is a column wide.
        """
        ink = self._own_ink()
        inked = ink.max(axis=0)
        under_header = self.image[strip.UNDER_HEADER : strip.BASELINE]
        weight = under_header.sum(axis=0, dtype=np.int16) + TOUCH_COST * inked
        # The network gives a label at its glyph's left edge, or just before.
        lows = lasts[:-1] + (strip.FRAME + 1)
        highs = np.maximum(firsts[1:] + 1, lows)
        lows = np.maximum(lows, highs - (REACH - 1))
        columns = np.minimum(lows[:, None] + np.arange(REACH), highs[:, None])
        columns = np.minimum(columns, len(weight) - 1)
        cuts = (weight[columns] - DISTANCE_COST * columns).argmin(axis=1)
        cuts = columns[np.arange(len(cuts)), cuts]
        lefts, rights, joined = self.starts[lines], self.starts[lines + 1], rises(lines) == 0
        lefts[1:][joined] = rights[:-1][joined] = cuts[joined]
        reach = REACH + wide * len(weight)
        lefts, rights = np.maximum(lefts, firsts - reach), np.minimum(rights, lasts + reach)
        return _tighten(ink, inked, lefts, np.maximum(rights, lefts + 1), firsts)

    def on_sheet(self, boxes: Array, lines: Array) -> Array:
        """Boxes, as `cut` gives them, of aksharas in these strips."""
        origins, steps = np.array([(piece.xs[0], piece.step) for piece in self.strips])[lines].T
        placed = np.empty(boxes.shape)
        placed[::2] = origins + (boxes[::2] - (self.starts[lines] + 0.5)) * steps
        headers = self._headers[(boxes[0] + boxes[2]) // 2]
        placed[1::2] = headers + (boxes[1::2] - strip.HEADER) * steps
        return placed

    def _own_ink(self) -> Array:
        """The ink, less the slices of the lines above and below."""
        ink: Array = (self.image > strip.INK).view(np.uint8)
        above, below = ink[: strip.OVER_HEADER], ink[: strip.BASELINE : -1]
        for zone in (zone for zone in (above, below) if zone[0].any()):
            # Ink that reaches the strip's edge and stops short of the core is a neighbour's.
            count, blobs = cv2.connectedComponents(np.ascontiguousarray(zone))
            keep = np.ones(count, np.uint8)
            keep[blobs[0]] = 0
            keep[blobs[-1]] = 1
            zone &= keep.take(blobs)
        return ink


def _tighten(ink: Array, inked: Array, lefts: Array, rights: Array, firsts: Array) -> Array:
    (columns,) = inked.nonzero()
    first, last = columns.searchsorted(lefts), columns.searchsorted(rights)
    columns = np.concatenate([columns, [0]])
    totals = cv2.integral(ink)
    rows = rises(totals.take(rights, axis=1) - totals.take(lefts, axis=1)) > 0
    tops, bottoms = rows.argmax(axis=0), strip.HEIGHT - rows[::-1].argmax(axis=0)
    boxes = np.array([columns[first], tops, columns[last - 1] + 1, bottoms])
    for n in (first == last).nonzero()[0].tolist():
        boxes[:, n] = firsts[n], strip.HEADER, firsts[n] + 1, strip.BASELINE
    return boxes
