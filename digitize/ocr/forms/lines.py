"""Lines to write on, dotted, dashed or solid, and the writing on them. Sizes are in cores."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.forms.cells import straight_runs
from digitize.ocr.forms.writing import Writing, window_of, writing_of
from digitize.ocr.prepare.blobs import Blobs
from digitize.page import Box

#: A dot or dash is no higher than this.
DOT_HEIGHT = 0.4
#: A dash is no longer than this.
DASH_LENGTH = 2.0
#: The widest gap between dots.
DOT_GAP = 0.8
#: A dotted line has this many dots in a row somewhere.
LEAST_DOTS = 6
#: At least this share of them are evenly spaced and in line, as specks are not.
REGULAR = 0.75
#: Writing hides a line's dots for no longer than this at a stretch.
HIDDEN = 20.0
#: There, this share of the places for dots are inked, as they are not under a printed word.
INKED = 0.8
SHORTEST_DOTTED = 2.5
SHORTEST_SOLID = 4.0
#: Somewhere a solid line has no ink within this of it, unlike a header line or an underline.
CLEAR = 0.8
#: That stretch is at least this long.
CLEAR_LENGTH = 1.5
#: Writing comes down to within this of its line.
FOOT = 1.1
#: It reaches no further than this above the line.
ABOVE = 4.0
#: Nor further than this below it.
BELOW = 1.6
#: It may run this far past either end.
BEYOND = 4.0
#: A loose matra or header line lies within this of the strokes that it goes with.
LOOSE = 0.55
#: Writing has a stroke at least this high.
LEAST_STROKE = 0.6


class Rule(NamedTuple):
    box: Box
    dotted: bool
    #: A mask of its box.
    ink: Array


def find_lines(mask: Array, core: float) -> list[Rule]:
    dotted = list(_dotted(mask, core))
    return dotted + list(_solid(mask & ~ink_of(dotted, mask), core))


def ink_of(lines: list[Rule], like: Array) -> Array:
    mask = np.zeros_like(like)
    for line in lines:
        mask[window_of(line.box)] |= line.ink
    return mask


def _dotted(mask: Array, core: float) -> Iterator[Rule]:
    marks, gap = Blobs.of(mask), np.ones((1, round(DOT_GAP * core) | 1), np.uint8)
    small = (marks.heights <= DOT_HEIGHT * core) & (marks.widths < DASH_LENGTH * core)
    small[0] = False
    dots, ys, xs = small.view(np.uint8)[marks.labels], marks.ys.astype(int), marks.xs.astype(int)
    chains = cv2.connectedComponents(cv2.dilate(dots, gap))[1]
    chained = small & (np.bincount(chains[ys, xs], small)[chains[ys, xs]] >= LEAST_DOTS)
    if not chained.any():
        return
    # A line goes on under writing, as long as its row has no wider gap than its dots leave.
    seeds = chained.view(np.uint8)[marks.labels]
    band = cv2.boxFilter(seeds, -1, (round(2 * HIDDEN * core) | 1, 3), normalize=False)
    lines = Blobs.of(cv2.dilate(cv2.min(mask, band), gap))
    owners = lines.labels[ys, xs] * small
    for line in np.setdiff1d(owners[chained], [0]).tolist():
        for own in _unbroken(np.flatnonzero(owners == line), marks, mask):
            box = marks.around(own)
            beside = small & (box.left < xs) & (xs < box.right) & (abs(ys - ys[own].mean()) < core)
            # The dots of a tint or a picture have others above and below.
            long = box.right - box.left >= SHORTEST_DOTTED * core
            if long and beside.sum() < 2 * len(own) and _is_regular(marks.xs[own], marks.ys[own]):
                yield Rule(box, True, _dots_in(box, own, marks, mask))


def _unbroken(dots: Array, marks: Blobs, mask: Array) -> list[Array]:
    """A row's dots, parted wherever a word stands in place of some."""
    dots = dots[marks.xs[dots].argsort()]
    points = np.column_stack([marks.xs[dots], marks.ys[dots]])
    steps, breaks = np.diff(points[:, 0]), []
    if len(dots) < LEAST_DOTS:
        return []
    usual, line = np.quantile(steps, 0.5, method="lower"), np.polyfit(points[:, 0], points[:, 1], 1)
    pitch = max(steps[abs(steps - usual) <= 1.5].mean(), 1)
    for n in np.flatnonzero(steps > 2.5 * pitch).tolist():
        places = np.linspace(points[n], points[n + 1], round(steps[n] / pitch) + 1)[1:-1]
        xs = places[:, 0].astype(int)
        ys = np.polyval(line, places[:, 0]).astype(int).clip(0, len(mask) - 1)
        if (mask[ys, xs - 1] | mask[ys, xs] | mask[ys, xs + 1]).mean() < INKED:
            breaks.append(n + 1)
    return [run for run in np.split(dots, breaks) if len(run) >= LEAST_DOTS]


def _is_regular(xs: Array, ys: Array) -> bool:
    steps = np.diff(xs)
    pitch = np.median(steps)
    even = (abs(steps - pitch) <= 0.5 + pitch / 6) & (abs(np.diff(ys)) <= 1)
    return bool(even.sum() >= max(LEAST_DOTS - 1, REGULAR * (steps < 1.7 * pitch).sum()))


def _dots_in(box: Box, dots: Array, marks: Blobs, mask: Array) -> Array:
    """With those that touch the writing."""
    slope = np.polyfit(marks.xs[dots], marks.ys[dots], 1)
    middle = np.polyval(slope, np.arange(box.left, box.right))
    away = abs(np.arange(box.top, box.bottom)[:, None] + 0.5 - middle)
    touching = mask[window_of(box)] & (away <= np.median(marks.heights[dots]) / 2)
    return touching | np.isin(marks.labels[window_of(box)], dots)


def _solid(mask: Array, core: float) -> Iterator[Rule]:
    runs = Blobs.of(straight_runs(mask, round(SHORTEST_SOLID * core), 1))
    reach, stretch = round(CLEAR * core), np.ones(round(CLEAR_LENGTH * core))
    for line in np.flatnonzero(runs.areas < DOT_HEIGHT * core * runs.widths).tolist():
        box = runs.around([line])
        window = np.s_[max(0, box.top - reach) : box.bottom + reach, box.left : box.right]
        own = (runs.labels[window] == line).view(np.uint8)
        crossed = (mask[window] & ~cv2.dilate(own, np.ones((5, 1), np.uint8))).any(axis=0)
        if not np.convolve(crossed, stretch, "valid").all():
            yield Rule(box, False, runs.cut_out(line)[1])


def writing_on(line: Box, unruled: Array, ink: Array, core: float) -> Writing | None:
    y = (line.top + line.bottom) / 2
    window = window_of(
        (line.left - BEYOND * core, y - ABOVE * core, line.right + BEYOND * core, y + BELOW * core)
    )
    blobs = Blobs.of(np.ascontiguousarray(unruled[window]))
    origin = np.array([window[1].start, window[0].start - y] * 2)
    lefts, tops, rights, bottoms = (blobs.boxes + origin).T
    ys = blobs.ys + origin[1]
    along = (line.left < rights) & (lefts < line.right) & (blobs.areas > 0)
    standing = along & (bottoms > -FOOT * core) & (ys < 0) & (tops < -LEAST_STROKE * core / 2)
    if not (blobs.heights[standing] > LEAST_STROKE * core).any():
        return None
    # Whole words of print, in the lines above and below, are too high or cut by the window.
    whole = (blobs.boxes[:, 1] > 0) & (blobs.boxes[:, 3] < len(blobs.labels))
    loose = along & whole & ((blobs.heights < core) | (abs(ys + core) < FOOT * core))
    reach = np.ones((2 * round(LOOSE * core) + 1,) * 2, np.uint8)
    near = cv2.dilate(standing.view(np.uint8)[blobs.labels], reach).view(bool)
    own = standing | loose & (np.bincount(blobs.labels[near], minlength=len(blobs)) > 0)
    return writing_of(own[blobs.labels], ink, window)
