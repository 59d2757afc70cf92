"""Chain marks that stand side by side into candidate lines. Sizes are in mark heights."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.segment.marks import TALLEST_WORD, Marks

#: Marks lower than this many body cores are dots, commas and loose matras: they start no line.
LEAST_LETTER = 0.5
#: Neighbours in a line are no further apart, no further out of level, and no more unlike.
WIDEST_GAP, MOST_DRIFT, MOST_UNLIKE = 2.0, 0.42, 2.4
#: Across more than a word space they must be closer in size, or a margin note would join the text.
WORD_SPACE, UNLIKE_ACROSS_GAP = 0.9, 1.9
#: A line's loose marks lie within this far above and below its middle, and beyond its ends.
ABOVE, BELOW, BEYOND = 1.0, 1.15, 0.9
#: A chain of marks over this many body cores high may be a picture, and owns nothing near it.
LARGEST_OWNER = 4.0
#: Within a picture, a chain shorter than this many body cores is part of it.
PICTURE_SCRAP = 4.0
#: The area of the smallest full stop.
LEAST_DOT = 0.006
#: A mark that fills this much of its box is a bullet, a bar or shading.
SOLID, HAIRLINE_HEIGHT = 0.8, 1.35
#: A crop of one line has ink over this share of its height, and no more than this many pixels.
CROP_SHARE, TALLEST_CROP = 0.18, 80


@dataclass
class Chain:
    left: float
    right: float
    #: The usual height of its marks: the core, or somewhat more.
    size: float
    #: The middle of its ink, as a polynomial in x about `centre`.
    curve: list[float]
    centre: float
    in_picture: bool

    def middle(self, xs: Any) -> Any:
        xs = xs - self.centre
        return (self.curve[2] * xs + self.curve[1]) * xs + self.curve[0]


def find_chains(marks: Marks, core: float) -> list[Chain]:
    stats = marks.blobs.stats
    letters = (stats[:, 3] >= max(4, LEAST_LETTER * core)) & (stats[:, 4] >= 6)
    _, _, widths, heights, areas = stats.T
    solid = (areas > SOLID * widths * heights) & (np.minimum(widths, heights) > 0.8 * core)
    solid &= widths > 0.8 * heights
    solid |= (areas > heights * np.bincount(marks.blobs.runs, minlength=len(stats))) & letters
    # A hairline taller than a danda is a piece of a faint border.
    solid |= (heights > HAIRLINE_HEIGHT * core) & (widths <= np.maximum(2, heights / 12))
    letters &= ~solid
    if not letters.any():
        return []
    members = np.flatnonzero(letters)
    if _is_one_line(marks.mask):
        return [_whole(marks, core)]
    xs, ys = marks.blobs.centres.astype(int).T
    pictured = (marks.pictures[ys, xs] > 0) & (heights < LARGEST_OWNER * core)
    a, b = _links(marks, letters, core)
    # Text beside a picture must not be chained to its scraps; a heading's own pieces may be.
    alike = (pictured[a] == pictured[b]) | (
        np.maximum(heights[a], heights[b]) > LARGEST_OWNER * core
    )
    group = connected_groups(len(stats), a[alike], b[alike])[members]
    chains = _fit(marks, members, np.unique(group, return_inverse=True)[1], pictured[members])
    # Scraps of a picture are many, and not worth reading.
    chains = [c for c in chains if not c.in_picture or c.right - c.left > PICTURE_SCRAP * core]
    return _absorb(chains, marks, np.flatnonzero(~letters & ~solid & ~pictured)[1:], core)


def _is_one_line(mask: Array) -> bool:
    """Whether the image is cropped to one word or line, whose pieces need no chaining."""
    _, top, _, height = cv2.boundingRect(mask)
    if height < CROP_SHARE * len(mask) or height > TALLEST_CROP:
        return False
    profile = np.convolve(
        mask[top : top + height].sum(axis=1), np.ones(max(1, height // 6)), "same"
    )
    lighter = np.minimum(np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1])
    return not ((profile < 0.3 * lighter) & (lighter > 0.3 * profile.max())).any()


def _whole(marks: Marks, core: float) -> Chain:
    stats = marks.blobs.stats[1:]
    left, _, width, _, _ = stats[stats[:, 4] > LEAST_DOT * core**2].T
    running = marks.mask.sum(axis=1).cumsum()
    top, bottom = running.searchsorted(running[-1] * np.array([0.02, 0.98])) + np.array([0, 1])
    middle = np.average(marks.blobs.centres[1:, 1], weights=stats[:, 4])
    start, end = float(left.min()), float((left + width).max())
    return Chain(start, end, float(bottom - top), [float(middle), 0, 0], (start + end) / 2, False)


def _links(marks: Marks, letters: Array, core: float) -> tuple[Array, Array]:
    """Pairs of marks that follow each other on some row of pixels, and belong to one line."""
    stats, runs = marks.blobs.stats, marks.blobs.runs
    runs = runs[letters[runs]].astype(np.int64)
    a, b = np.divmod(np.unique(runs[:-1] * len(stats) + runs[1:]), len(stats))
    left, _, width, height, _ = stats.T
    middle = marks.blobs.centres[:, 1]
    small, large = np.minimum(height[a], height[b]), np.maximum(height[a], height[b])
    size = (small + large) / 2
    start, end = left[a] + width[a], left[b]
    gap = end - start
    apart = gap > np.where(large > TALLEST_WORD * core, 0.5 * small, WORD_SPACE * size)
    linked = (
        (left[b] + width[b] > left[a])
        & (gap < WIDEST_GAP * np.minimum(size, 2.5 * core + size / 4))
        & (abs(middle[a] - middle[b]) < MOST_DRIFT * np.minimum(size, 1.2 * small))
        & (large < small * np.where(apart, UNLIKE_ACROSS_GAP, MOST_UNLIKE))
    )
    for x0, y0, x1, y1 in marks.upright_rules.tolist():
        x = (x0 + x1) / 2
        linked &= ~(
            (start <= x1) & (left[a] < x) & (end >= x0) & (middle[a] > y0) & (middle[a] < y1)
        )
    return a[linked], b[linked]


def connected_groups(count: int, a: Array, b: Array) -> Array:
    """For each node, the least node that it is connected to."""
    least = np.arange(count)
    while (least[a] != least[b]).any():
        np.minimum.at(least, np.maximum(least[a], least[b]), np.minimum(least[a], least[b]))
        while (least[least] != least).any():
            least = least[least]
    return least


def _fit(marks: Marks, members: Array, group: Array, pictured: Array) -> list[Chain]:
    """A chain for each group: level if it is short, else sloping, and curved if it is long."""
    left, _, width, height, area = marks.blobs.stats[members].T
    xs, ys = marks.blobs.centres[members].T
    counts = np.bincount(group)
    order, firsts = np.lexsort((height, group)), counts.cumsum() - counts
    starts = np.minimum.reduceat(left[order], firsts)
    ends = np.maximum.reduceat((left + width)[order], firsts)
    widths = np.bincount(group, width)
    sizes = height[order][width[order].cumsum().searchsorted(widths.cumsum() - widths / 2)]
    centres, lengths = (starts + ends) / 2, (ends - starts) / sizes
    terms = np.column_stack(
        [counts > 0, (counts > 2) & (lengths > 8), (counts > 5) & (lengths > 16)]
    )
    powers = ((xs - centres[group])[:, None] ** np.arange(3) * terms[group])[order]
    weighted = (powers * area[order, None])[:, :, None]
    curves = np.linalg.solve(
        np.add.reduceat(weighted * powers[:, None], firsts) + 1e-3 * np.eye(3),
        np.add.reduceat(weighted * ys[order, None, None], firsts),
    )

    in_picture = np.bincount(group, pictured) > counts / 2
    fields = (starts, ends, sizes, curves[:, :, 0], centres, in_picture)
    return [Chain(*one) for one in zip(*(field.tolist() for field in fields), strict=True)]


def _absorb(chains: list[Chain], marks: Marks, dots: Array, core: float) -> list[Chain]:
    """Drop chains that are pieces of a longer one, and stretch each over its punctuation."""
    owners = np.zeros(marks.mask.shape, np.int32)
    kept: list[Chain] = []
    for chain in sorted(chains, key=lambda c: (c.left - c.right) * c.size):
        row = min(int(chain.curve[0]), len(owners) - 1)
        index = owners[max(row, 0), int(chain.centre)]
        if index and _is_part(chain, owner := kept[index - 1], core):
            owner.left, owner.right = min(owner.left, chain.left), max(owner.right, chain.right)
            continue
        kept.append(chain)
        if chain.size < LARGEST_OWNER * core:
            _claim(owners, chain, len(kept))
    xs, ys = marks.blobs.centres[dots].astype(int).T
    for index, (left, _, width, _, area), y in zip(
        owners[ys, xs].tolist(), marks.blobs.stats[dots].tolist(), ys.tolist(), strict=True
    ):
        if index and area > LEAST_DOT * (owner := kept[index - 1]).size ** 2:
            outside = left < owner.left or left + width > owner.right
            if outside and abs(y - owner.middle(left)) < 0.75 * owner.size:
                owner.left, owner.right = min(owner.left, left), max(owner.right, left + width)
    return kept


def _is_part(chain: Chain, owner: Chain, core: float) -> bool:
    # A tall owner may be a scrap of a picture, which must not swallow a word beside it.
    if chain.size > 2 * owner.size or (
        owner.size > TALLEST_WORD * core and chain.size > 0.8 * core
    ):
        return False
    offset = abs(chain.curve[0] - owner.middle(chain.centre))
    width = (chain.right - chain.left) / owner.size
    loose = chain.size < (0.72 if width < 1 else 0.55) * owner.size and width < 2.5
    within = owner.left - owner.size / 3 < chain.centre < owner.right + owner.size / 3
    return bool(loose or (within and offset < 0.55 * owner.size))


def _claim(owners: Array, chain: Chain, index: int) -> None:
    """Mark the chain's surroundings as its own, where no longer chain has."""
    start, end = chain.left - BEYOND * chain.size, chain.right + BEYOND * chain.size
    cuts = 1 + int((end - start) / (8 * chain.size))
    for n in range(cuts):
        left, right = (start + (end - start) * (n + side) / cuts for side in (0, 1))
        middle = chain.middle((left + right) / 2)
        top, bottom = middle - ABOVE * chain.size, middle + BELOW * chain.size
        window = owners[max(0, int(top)) : max(0, int(bottom)), max(0, int(left)) : int(right)]
        window[window == 0] = index
