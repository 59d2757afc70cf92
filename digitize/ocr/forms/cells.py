"""Find the cells of ruled grids, boxes and combs, from where their rules meet."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.prepare.blobs import Blobs
from digitize.page import Box

#: Rules meet if they come within this many pixels.
NEAR = 5
#: A comb has at least this many cells.
LEAST_CELLS = 3
#: Its cells differ in width by no more than this share.
UNEVEN = 0.12
#: Its teeth stand along this share of the rule under them, and at this share of their places.
TOOTHED = 0.6
#: At least this share of them are of one height.
ALIKE = 0.4
#: That rule is inked along this share of its length.
UNBROKEN = 0.93
#: Up to this many strokes may touch that rule between two teeth.
MOST_STROKES = 3
#: A row is even if this share of its walls are where one pitch puts them.
EVEN = 0.7
#: Teeth shorter than this share of a cell's width are only ticks.
SHORT_TOOTH = 0.6
#: Between ticks people write up to this many times a cell's width high.
WRITTEN_HEIGHT = 1.3
#: A wall that goes on past its cell for this share of the cell's height is shared with another.
OVERSHOOT = 0.5
#: A rule that fills this share of one row of pixels lies level.
LEVEL = 0.8
#: A side of more pixels than this may stray from level by more than a rule's thickness.
LONG = 90


class Cell(NamedTuple):
    box: Box
    #: The rule that it stands on, and the grid or comb that it is part of.
    rail: int
    grid: int
    #: A rule closes it above.
    closed: bool
    #: Its right wall goes on into a row above or below.
    stacked: bool

    @property
    def width(self) -> int:
        return self.box.right - self.box.left

    @property
    def height(self) -> int:
        return self.box.bottom - self.box.top


class _Joint(NamedTuple):
    x: int
    y: int
    level: int
    upright: int


class Ruling:
    """The straight ink of a page, and the cells that it makes, each row from left to right."""

    def __init__(self, mask: Array, narrowest: int, shortest_tooth: int) -> None:
        self.level = straight_runs(mask, narrowest, 1)
        self.upright = straight_runs(mask, 1, shortest_tooth)
        self._narrowest = narrowest
        near = np.ones((NEAR, NEAR), np.uint8)
        across, down = cv2.dilate(self.level, near), cv2.dilate(self.upright, near)
        self._levels, self._uprights = Blobs.of(across), Blobs.of(down)
        self._grids = cv2.connectedComponents(across | down)[1]
        self._tops = (self._uprights.boxes[:, 1] + NEAR // 2).tolist()
        self._by_upright, by_level = defaultdict[int, list[_Joint]](list), defaultdict(list)
        meetings = Blobs.of(across & down)
        xs, ys = meetings.xs[1:].astype(int), meetings.ys[1:].astype(int)
        columns = xs, ys, self._levels.labels[ys, xs], self._uprights.labels[ys, xs]
        for joint in map(_Joint._make, np.column_stack(columns).tolist()):
            if joint.level and joint.upright:
                self._by_upright[joint.upright].append(joint)
                if joint.y - self._tops[joint.upright] >= shortest_tooth:
                    by_level[joint.level].append(joint)
        rails = (sorted(joints) for joints in by_level.values() if len(joints) > 1)
        self.cells = [cell for rail in rails for cell in self._closed(rail) or self._open(rail)]

    def rules_of(self, cells: Iterable[Cell]) -> Array:
        """A mask of straight ink along the cells' sides only, so that a header line stays."""
        rules = np.zeros_like(self.level)
        for (left, top, right, bottom), _, _, closed, _ in cells:
            along = slice(max(0, left - NEAR), right + NEAR)
            for y in (top, bottom) if closed else (bottom,):
                _mark_rule(rules, self.level, y, along)
            along = slice(max(0, top - NEAR), bottom + NEAR)
            for x in (left, right):
                _mark_rule(rules.T, self.upright.T, x, along)
        return rules

    def _closed(self, rail: list[_Joint]) -> list[Cell]:
        """A lid joins the rail's ends, or most of what stands on it. Writing does neither."""
        above = [
            {
                j.level: j.y
                for j in self._by_upright[foot.upright]
                if foot.y - j.y >= self._narrowest
            }
            for foot in rail
        ]
        counts = Counter(level for lids in above for level in lids)
        lids = {n for n, count in counts.items() if count > max(1, len(rail) / 2)}
        lids |= above[0].keys() & above[-1].keys()
        if not lids:
            return []
        lid = max(lids, key=lambda n: self._levels.ys[n])
        tops = {foot: own[lid] for foot, own in zip(rail, above, strict=True) if lid in own}
        walls = _walls(list(tops))
        feet, lids_at = [foot.x for foot in tops], list(tops.values())
        return [
            self._cell(a, b, int(np.interp((a.x + b.x) / 2, feet, lids_at)), closed=True)
            for a, b in pairwise(walls)
            if b.x - a.x >= self._narrowest
        ]

    def _open(self, rail: list[_Joint]) -> list[Cell]:
        teeth = _evenly_spaced(rail, self._narrowest)
        left, _, right, _ = self._levels.boxes[rail[0].level].tolist()
        if len(teeth) <= LEAST_CELLS or teeth[-1].x - teeth[0].x < TOOTHED * (right - left):
            return []
        # Writing that touches a tooth makes it seem taller.
        heights = np.array([tooth.y - self._tops[tooth.upright] for tooth in teeth])
        height, xs = float(np.quantile(heights, ALIKE / 2)), np.arange(teeth[0].x, teeth[-1].x)
        ys = np.interp(xs, *np.array(teeth).T[:2]).astype(int) + np.arange(-2, 3)[:, None]
        unbroken = self.level[ys.clip(0, len(self.level) - 1), xs].any(axis=0).mean()
        # The serifs and stems of a line of print are less regular.
        if unbroken < UNBROKEN or np.mean(abs(heights - height) <= 2 + UNEVEN * height) < ALIKE:
            return []
        pitch = median(b.x - a.x for a, b in pairwise(teeth))
        teeth = _completed(teeth, pitch, left + NEAR // 2, right - NEAR // 2 - 1)
        rise = round(WRITTEN_HEIGHT * pitch if height < SHORT_TOOTH * pitch else height)
        return [self._cell(a, b, max(0, a.y - rise), closed=False) for a, b in pairwise(teeth)]

    def _cell(self, a: _Joint, b: _Joint, top: int, closed: bool) -> Cell:
        box = Box(a.x, top, b.x, (a.y + b.y) // 2)
        _, highest, _, lowest = self._uprights.boxes[b.upright].tolist()
        stacked = max(top - highest, lowest - box.bottom) > NEAR + OVERSHOOT * (box.bottom - top)
        return Cell(box, a.level, int(self._grids[a.y, a.x]), closed, stacked)


def straight_runs(mask: Array, width: int, height: int) -> Array:
    kernel = np.ones((height | 1, width | 1), np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel, borderValue=0)


def _mark_rule(rules: Array, runs: Array, y: int, along: slice) -> None:
    """The rows near y that are fullest of runs, since writing may lie close beside a rule."""
    rows = slice(max(0, y - NEAR), y + NEAR + 1)
    window = runs[rows, along]
    counts, full = window.sum(axis=1), window.shape[1] - 2 * NEAR
    fullest, close = counts.max(), abs(np.arange(len(counts)) + rows.start - y) <= NEAR // 2
    if fullest >= LEVEL * full:
        rules[rows, along][counts >= LEVEL * full] |= window[counts >= LEVEL * full]
        rules[rows, along][counts == fullest, NEAR:-NEAR] = 1
    else:  # It is tilted, broken, or only a tick.
        rules[rows, along] |= window & (close | (full > LONG))[:, None]


def _walls(joints: list[_Joint]) -> list[_Joint]:
    """In an even row they are where they should be, since writing may hide, move or mimic one."""
    if len(joints) <= LEAST_CELLS:
        return joints
    xs = np.array([joint.x for joint in joints])
    usual = max(np.quantile(np.diff(xs), 0.6), 1)
    places = np.linspace(xs[0], xs[-1], round((xs[-1] - xs[0]) / usual) + 1)
    nearest = abs(places[:, None] - xs).argmin(axis=1)
    found = abs(places - xs[nearest]) <= UNEVEN * usual
    if found.mean() < EVEN or not (found[1:] | found[:-1]).all():
        return joints
    walls = zip(nearest.tolist(), places.tolist(), found.tolist(), strict=True)
    return [joints[n] if there else joints[n]._replace(x=round(x)) for n, x, there in walls]


def _evenly_spaced(joints: list[_Joint], narrowest: int) -> list[_Joint]:
    """The most joints that follow one another at one pitch. One may be hidden here and there."""
    best = joints[:1]
    for first, start in enumerate(joints[: MOST_STROKES + 1]):
        for second in joints[first + 1 : first + MOST_STROKES + 2]:
            teeth, pitch, cells = [start], float(second.x - start.x), 0
            for joint in joints[first + 1 :] if pitch >= narrowest else ():
                steps = (joint.x - teeth[-1].x) / pitch
                if round(steps) in (1, 2) and abs(steps - round(steps)) <= UNEVEN:
                    teeth.append(joint)
                    cells += round(steps)
                    pitch = (joint.x - start.x) / cells
            if len(teeth) > max(len(best), TOOTHED * (cells + 1)):
                best = teeth
    return best


def _completed(teeth: list[_Joint], pitch: float, left: int, right: int) -> list[_Joint]:
    """With the teeth that were hidden, and any that the rule's ends lack."""
    ends = [teeth[0]._replace(x=left), *teeth, teeth[-1]._replace(x=right)]
    whole = ends[teeth[0].x - left < (1 - 2 * UNEVEN) * pitch :]
    whole = whole[: len(whole) - (right - teeth[-1].x < (1 - 2 * UNEVEN) * pitch)]
    hidden = (
        a._replace(x=round(x))
        for a, b in pairwise(whole)
        for x in np.linspace(a.x, b.x, round((b.x - a.x) / pitch) + 1)[1:-1].tolist()
    )
    return sorted([*whole, *hidden])
