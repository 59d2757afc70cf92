"""Link marks that stand side by side into chains. Sizes are in mark heights, unless in cores."""

import cv2
import numpy as np

from digitize.arrays import Array, connected_groups
from digitize.ocr.detect.absorb import LARGEST_OWNER, LEAST_DOT, absorb
from digitize.ocr.detect.chain import Chain
from digitize.ocr.detect.marks import TALLEST_WORD, Marks
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.sheet import LETTER_AREA, LETTER_HEIGHT

#: Marks lower than this many cores are dots, commas and loose matras: they start no line.
LEAST_LETTER = 0.5
#: A mark that fills this much of its box, at least this many cores and heights wide, is a
#: bullet or a bar.
SOLID, SOLID_WIDTH = 0.8, 0.8
#: A mark this many cores high, and this slender, is a piece of a faint border and no danda.
HAIRLINE_HEIGHT, HAIRLINE_SLENDERNESS = 1.35, 12
#: Neighbours in a line are no further apart, no further out of level, and no more unlike.
WIDEST_GAP, MOST_DRIFT, MOST_UNLIKE = 2.0, 0.42, 2.4
#: Across more than a word space they must be closer in size, or a margin note would join the text.
WORD_SPACE, UNLIKE_ACROSS_GAP = 0.9, 1.9
#: Beside what is taller than a word, a space is this share of the smaller mark.
SPACE_BESIDE_TALL = 0.5
#: Past a word's height, only this share of a mark's size widens the gap that it may span.
TALL_REACH = 0.25
#: For drift, a pair counts as at most this many times its smaller mark.
DRIFT_SIZE = 1.2
#: A chain slopes, and then curves, with more than so many marks over more than this length.
SLOPING, CURVING = (2, 8), (5, 16)
#: Within a picture, a chain shorter than this many cores is part of it.
PICTURE_SCRAP = 4.0
#: A crop of one line has ink over this share of its height, and no more than this many pixels.
CROP_SHARE, TALLEST_CROP = 0.18, 80
#: Smoothed over this share of that, its ink never thins to this share between two lines.
CROP_SMOOTHING, CROP_VALLEY = 1 / 6, 0.3
#: This share of its ink, at the top and at the bottom, may be specks.
CROP_SPECKS = 0.02


def find_chains(marks: Marks, core: float) -> list[Chain]:
    blobs = marks.blobs
    large = (blobs.heights >= max(LETTER_HEIGHT + 1, LEAST_LETTER * core)) & (
        blobs.areas >= LETTER_AREA
    )
    solid = _are_solid(blobs, large, core)
    letters = large & ~solid
    if not letters.any():
        return []
    if _is_one_line(marks.mask):
        return [_whole(marks, core)]
    huge = blobs.heights >= LARGEST_OWNER * core
    pictured = (marks.pictures[blobs.ys.astype(int), blobs.xs.astype(int)] > 0) & ~huge
    a, b = _links(marks, letters, core)
    # Text beside a picture must not be chained to its scraps; a heading's own pieces may be.
    alike = (pictured[a] == pictured[b]) | huge[a] | huge[b]
    groups = connected_groups(len(blobs), a[alike], b[alike])[letters]
    chains = _fit(blobs, letters, np.unique(groups, return_inverse=True)[1], pictured[letters])
    # Scraps of a picture are many, and not worth reading.
    chains = [c for c in chains if not c.in_picture or c.right - c.left > PICTURE_SCRAP * core]
    return absorb(chains, blobs, np.flatnonzero(~letters & ~solid & ~pictured)[1:], core)


def _are_solid(blobs: Blobs, large: Array, core: float) -> Array:
    widths, heights, areas = blobs.widths, blobs.heights, blobs.areas
    blocks = (areas > SOLID * widths * heights) & (widths > SOLID_WIDTH * heights)
    blocks &= np.minimum(widths, heights) > SOLID_WIDTH * core
    # Writing is made of runs that are shorter, on average, than it is high.
    bars = large & (areas > heights * np.bincount(blobs.runs, minlength=len(blobs)))
    slender = widths <= np.maximum(2, heights / HAIRLINE_SLENDERNESS)
    return blocks | bars | (slender & (heights > HAIRLINE_HEIGHT * core))


def _is_one_line(mask: Array) -> bool:
    """Whether the image is cropped to one word or line, whose pieces need no chaining."""
    _, top, _, height = cv2.boundingRect(mask)
    if height < CROP_SHARE * len(mask) or height > TALLEST_CROP:
        return False
    span = np.ones(max(1, int(height * CROP_SMOOTHING)))
    profile = np.convolve(mask[top : top + height].sum(axis=1), span, "same")
    lighter = np.minimum(np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1])
    return not ((profile < CROP_VALLEY * lighter) & (lighter > CROP_VALLEY * profile.max())).any()


def _whole(marks: Marks, core: float) -> Chain:
    blobs, running = marks.blobs, marks.mask.sum(axis=1).cumsum()
    left, _, right, _ = blobs.around(blobs.areas > LEAST_DOT * core**2)
    top, bottom = running.searchsorted(running[-1] * np.array([CROP_SPECKS, 1 - CROP_SPECKS]))
    middle = float(blobs.ys @ blobs.areas / running[-1])
    return Chain(left, right, float(bottom + 1 - top), [middle, 0, 0], (left + right) / 2)


def _links(marks: Marks, letters: Array, core: float) -> tuple[Array, Array]:
    """Pairs of marks that follow each other on some row of pixels, and belong to one line."""
    blobs = marks.blobs
    runs = blobs.runs[letters[blobs.runs]]
    pairs = (runs[:-1] * len(blobs) + runs[1:])[runs[:-1] != runs[1:]]
    a, b = np.divmod(np.unique(pairs), len(blobs))
    (lefts, rights), heights, ys = blobs.boxes.T[::2], blobs.heights, blobs.ys
    small, large = np.minimum(heights[a], heights[b]), np.maximum(heights[a], heights[b])
    size, gap, tallest = (small + large) / 2, lefts[b] - rights[a], TALLEST_WORD * core
    apart = gap > np.where(large > tallest, SPACE_BESIDE_TALL * small, WORD_SPACE * size)
    linked = (
        (rights[b] > lefts[a])
        & (gap < WIDEST_GAP * np.minimum(size, tallest + TALL_REACH * size))
        & (abs(ys[a] - ys[b]) < MOST_DRIFT * np.minimum(size, DRIFT_SIZE * small))
        & (large < small * np.where(apart, UNLIKE_ACROSS_GAP, MOST_UNLIKE))
    )
    a, b = a[linked], b[linked]
    for x0, y0, x1, y1 in marks.upright_rules.tolist():
        either_side = (rights[a] <= x1) & (lefts[a] < (x0 + x1) / 2) & (lefts[b] >= x0)
        free = ~(either_side & (ys[a] > y0) & (ys[a] < y1))
        a, b = a[free], b[free]
    return a, b


def _fit(blobs: Blobs, members: Array, group: Array, pictured: Array) -> list[Chain]:
    """A chain for each group: level if it is short, else sloping, and curved if it is long."""
    counts = np.bincount(group)
    in_picture = np.bincount(group, pictured) > counts / 2
    order, firsts = np.lexsort((blobs.heights[members], group)), counts.cumsum() - counts
    members, group = np.flatnonzero(members)[order], group[order]
    starts = np.minimum.reduceat(blobs.boxes[members, 0], firsts)
    ends = np.maximum.reduceat(blobs.boxes[members, 2], firsts)
    widths = np.bincount(group, blobs.widths[members])
    halfway = blobs.widths[members].cumsum().searchsorted(widths.cumsum() - widths / 2)
    sizes, centres = blobs.heights[members[halfway]], (starts + ends) / 2
    terms = [
        (counts > n) & (ends - starts > long * sizes) for n, long in ((0, 0), SLOPING, CURVING)
    ]
    powers = np.vander(blobs.xs[members] - centres[group], 3, True) * np.transpose(terms)[group]
    weighted = (powers * blobs.areas[members, None])[:, :, None]
    curves = np.linalg.solve(
        np.add.reduceat(weighted * powers[:, None], firsts) + 1e-3 * np.eye(3),
        np.add.reduceat(weighted * blobs.ys[members, None, None], firsts),
    )
    fields = (starts, ends, sizes, curves[:, :, 0], centres, in_picture)
    return list(map(Chain, *(field.tolist() for field in fields)))
