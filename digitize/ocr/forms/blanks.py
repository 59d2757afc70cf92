"""A form's blanks: combs, tick boxes, boxes and lines to write in. Sizes are in cores."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.forms.cells import LEAST_CELLS, NEAR, UNEVEN, Cell, Ruling
from digitize.ocr.forms.lines import SHORTEST_SOLID, Rule, find_lines, ink_of, writing_on
from digitize.ocr.forms.squares import MOST_OBLONG, find_squares, meets, side_by_side, stands_clear
from digitize.ocr.forms.tints import find_tints
from digitize.ocr.forms.writing import (
    MARGIN,
    Writing,
    window_of,
    with_pale_ink,
    without_rules,
    writing_in,
    writing_of,
)
from digitize.ocr.prepare.sheet import Sheet
from digitize.page import Box

Kind = Literal["comb", "tick", "box", "dotted", "solid"]
Group = tuple[Kind, list[Cell]]
#: The least side of a tick box.
SMALLEST_BOX = 0.85
#: A larger box, if it is the only one in its row, is for a character.
LARGEST_TICK_BOX = 2.4
#: Of a comb.
SHORTEST_TOOTH = 0.38
#: The least width of a comb's cell. Narrower ones are a word's letters over an underline.
NARROWEST_CELL = 1.25
#: No blank is higher than this. A higher box is a frame, or is for a photograph.
HIGHEST = 6.0
#: A tick covers at least this share of the inside of its box.
LEAST_TICK = 0.06
#: The confidence in a box that is plainly ticked, or plainly not.
PLAIN = 0.99
#: The room that writing takes over a line.
ROOM = 1.5


@dataclass(frozen=True, eq=False)
class Blank:
    kind: Kind
    box: Box
    #: What is written in it: in each cell, if it is a comb.
    writings: list[Writing | None]
    #: That it is filled, or that it is not.
    confidence: float = PLAIN

    @property
    def filled(self) -> bool:
        return any(self.writings)

    @property
    def middle(self) -> float:
        return (self.box.top + self.box.bottom) / 2


class Blanks:
    """Whatever on a sheet may be a blank. It takes a label to be sure."""

    def __init__(self, sheet: Sheet, core: float) -> None:
        self._core, self._mask = core, with_pale_ink(sheet)
        ruling = Ruling(self._mask, round(SMALLEST_BOX * core), round(SHORTEST_TOOTH * core))
        groups = list(self._ruled(ruling.cells))
        groups += self._separate([_around(cells) for _, cells in groups])
        every = [_around(cells) for _, cells in groups]
        groups = [group for group, box in zip(groups, every, strict=True) if not meets(box, every)]
        boxed = [_around(cells) for kind, cells in groups if kind != "tick"]
        tints = [b for b in find_tints(sheet, core, (ROOM, HIGHEST)) if not meets(b, boxed, 0)]
        self._rules = ruling.rules_of(c for kind, cells in groups if kind != "tick" for c in cells)
        # The rules of a table or a frame are no lines to write on.
        framed = ruling.rules_of(cell for cell in ruling.cells if _is_framed(cell, core))
        loose = self._mask & ~cv2.dilate(self._rules | framed, np.ones((3, 3), np.uint8))
        lines = _with_room(find_lines(loose, core), boxed + tints, core)
        # A loop of handwriting may be as square as a tick box.
        groups = [
            (k, cells) for k, cells in groups if k != "tick" or not meets(cells[0].box, [*lines])
        ]
        self._rules |= ruling.rules_of(cells[0] for kind, cells in groups if kind == "tick")
        self._rules |= ink_of(list(lines.values()), self._mask)
        unruled, ink = without_rules(self._mask, sheet.ink, self._rules | framed)
        self.found = [_boxed(kind, [c.box for c in cells], unruled, ink) for kind, cells in groups]
        self.found += [_boxed("box", [box], unruled, ink) for box in tints]
        for box, line in lines.items():
            writing = writing_on(line.box, unruled, ink, core)
            self.found.append(Blank("dotted" if line.dotted else "solid", box, [writing]))

    def ink_of(self, blanks: list[Blank]) -> Array:
        """A mask of their rules and all that is written in them."""
        mask = np.zeros_like(self._mask)
        for blank in blanks:
            window = window_of(blank.box, NEAR)
            mask[window] |= self._rules[window] if blank.kind in ("dotted", "solid") else 1
            for image, box in filter(None, blank.writings):
                mask[window_of(box)] |= image[MARGIN:-MARGIN, MARGIN:-MARGIN] < 255
        return cv2.dilate(mask, np.ones((NEAR, NEAR), np.uint8))

    def _ruled(self, cells: list[Cell]) -> Iterator[Group]:
        """Combs, and oblong boxes."""
        core = self._core
        for _, on_rail in groupby(cells, key=lambda cell: cell.rail):
            row = list(on_rail)
            groups: list[Group] = [("comb", run) for run in _combs(row, core)]
            if len(row) == 1 and row[0].width / MOST_OBLONG > row[0].height > ROOM * core:
                groups.append(("box", row))
            sides = "top bottom" if row[0].closed else "bottom"
            if row[0].height < HIGHEST * core:
                yield from (g for g in groups if stands_clear(self._mask, _around(g[1]), sides))

    def _separate(self, taken: list[Box]) -> Iterator[Group]:
        """Tick boxes, and combs of boxes that do not touch."""
        core = self._core
        squares = find_squares(self._mask, round(SMALLEST_BOX * core), HIGHEST * core)
        runs = side_by_side([box for box in squares if not meets(box, taken + squares)])
        for run in (run for run in runs if stands_clear(self._mask, Box.around(run))):
            cells = [Cell(box, 0, 0, True, False) for box in run]
            alone = sum(abs(other[0].top - run[0].top) < core for other in runs) == 1
            if len(run) > 1 and cells[0].width > NARROWEST_CELL * core:
                yield "comb", cells
            elif len(run) == 1:
                large = cells[0].width > LARGEST_TICK_BOX * core
                yield "comb" if alone and large else "tick", cells


def _around(cells: list[Cell]) -> Box:
    return Box.around(cell.box for cell in cells)


def _is_framed(cell: Cell, core: float) -> bool:
    large = cell.stacked or cell.width > SHORTEST_SOLID * core
    return cell.closed and large and cell.height > ROOM * core


def _with_room(lines: list[Rule], boxes: list[Box], core: float) -> dict[Box, Rule]:
    """By the room over each. A line within another's room is a stroke of what is written there."""
    rooms: dict[Box, Rule] = {}
    for line in sorted(lines, key=lambda line: -line.box.bottom):
        if not meets(line.box, [*boxes, *rooms]):
            rooms[line.box._replace(top=max(0, round(line.box.top - ROOM * core)))] = line
    return rooms


def _is_square(cell: Cell) -> bool:
    return 1 / MOST_OBLONG < cell.width / cell.height < MOST_OBLONG


def _combs(row: list[Cell], core: float) -> Iterator[list[Cell]]:
    """Runs of like cells, whose inner walls do not go on into other rows as a table's do."""
    runs: list[list[Cell]] = []
    for cell in row:
        last = runs[-1][-1] if runs else None
        if not last or abs(cell.width - last.width) > 2 * UNEVEN * last.width:
            runs.append([])
        runs[-1].append(cell)
    for run in runs:
        long = len(run) >= (LEAST_CELLS if len(runs) > 1 else 2)
        roomy = all(_is_square(c) and min(c.width, c.height) > NARROWEST_CELL * core for c in run)
        if long and roomy and sum(cell.stacked for cell in run[:-1]) < (len(run) - 1) / 2:
            yield run


def _boxed(kind: Kind, cells: list[Box], unruled: Array, ink: Array) -> Blank:
    if kind == "tick":
        return _tick_box(cells[0], unruled, ink)
    return Blank(kind, Box.around(cells), [writing_in(cell, unruled, ink) for cell in cells])


def _tick_box(box: Box, unruled: Array, ink: Array) -> Blank:
    side = box.bottom - box.top
    window = window_of(box, side / 2)
    labels = cv2.connectedComponents(np.ascontiguousarray(unruled[window]))[1]
    x, y = box.left - window[1].start, box.top - window[0].start
    inside = labels[window_of((x, y, x + box.right - box.left, y + side), -side / 5)]
    cover = np.count_nonzero(inside) / max(inside.size, 1)
    confidence = min(0.5 + abs(cover / LEAST_TICK - 1) / 2, PLAIN)
    # A tick often overshoots its box.
    tick = np.isin(labels, inside[inside > 0])
    return Blank(
        "tick", box, [writing_of(tick, ink, window) if cover > LEAST_TICK else None], confidence
    )
