"""`--layout boxes`: a character in each cell of a form's grids and combs."""

from collections.abc import Callable, Iterator
from itertools import compress, groupby
from math import prod
from statistics import median

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.identify import identify
from digitize.ocr.forms.cells import Cell, Ruling
from digitize.ocr.forms.squares import find_squares, meets, side_by_side, stands_clear
from digitize.ocr.forms.writing import window_of, with_pale_ink, without_rules, writing_in
from digitize.ocr.layout.phrases import Block, Placed
from digitize.ocr.prepare.sheet import Sheet
from digitize.ocr.recognize.readings import Akshara, ReadWord, Recognizer
from digitize.page import Box

#: The narrowest cell, in pixels.
NARROWEST = 21
#: The shortest tooth of a comb, in pixels.
SHORTEST_TOOTH = 9
#: A cell is within this factor of square.
MOST_OBLONG = 2.6
#: A box that stands alone is a frame if it is more than this share of the page's width.
WIDEST_ALONE = 0.25
#: So is a box with more than this many cells within it.
MOST_WITHIN = 2
#: Rules ink less than this share of a band along them, two fifths of a cell wide.
HEAVIEST = 0.36

Grid = list[list[Cell]]


def read_boxes(
    sheet: Sheet, recognizer: Recognizer, only: str, lines: Callable[[], Recognizer] | None
) -> list[Block]:
    mask = with_pale_ink(sheet)
    ruling = Ruling(mask, NARROWEST, SHORTEST_TOOTH)
    grids = _grids(ruling.cells, mask)
    groups = [[cell for row in grid for cell in row] for grid in grids]
    rules = ruling.rules_of(cell for cells in groups for cell in cells)
    unruled, ink = without_rules(mask, sheet.ink, rules)
    written = [
        [(c, w) for c in cells if (w := writing_in(c.box, unruled, ink))] for cells in groups
    ]
    filled = [pair for pairs in written for pair in pairs]
    images, counts = [writing.image for _, writing in filled], list(map(len, written))
    read = {
        cell: Akshara(one.text, one.confidence, *writing.box, one.angle)
        for (cell, writing), one in zip(
            filled, identify(images, recognizer, only, counts, lines), strict=True
        )
        if one.text
    }
    regions = [
        [
            line
            for n, row in enumerate(rows, 1)
            if (line := list(_words(row, n, read, len(rows) == 1)))
        ]
        for rows in grids
    ]
    return [region for region in regions if region]


def _grids(cells: list[Cell], mask: Array) -> list[Grid]:
    """Each grid or comb as rows of cells, from the top down."""
    cells = _outermost([c for c in cells if 1 / MOST_OBLONG < c.width / c.height < MOST_OBLONG])
    cells.sort(key=lambda cell: cell.grid)
    groups = [list(group) for _, group in groupby(cells, key=lambda cell: cell.grid)]
    groups = [group for group in groups if len(group) > 1 and _is_ruled(group, mask)]
    taken = [Box.around(cell.box for cell in group) for group in groups]
    squares = find_squares(mask, NARROWEST, WIDEST_ALONE * mask.shape[1])
    for boxes in side_by_side([box for box in squares if not meets(box, taken + squares)]):
        comb = [Cell(box, 0, 0, True, False) for box in boxes]
        if stands_clear(mask, Box.around(boxes)) and _is_ruled(comb, mask):
            groups.append(comb)
    by_corner = {rows[0][0]: rows for rows in map(_rows, groups)}
    return [by_corner[corner] for row in _rows(list(by_corner)) for corner in row]


def _is_ruled(cells: list[Cell], mask: Array) -> bool:
    """Whether their sides are finer than a letter's strokes."""

    def inked(cell: Cell) -> float:
        reach = min(cell.width, cell.height) / 5
        outer, inner = (mask[window_of(cell.box, margin)] for margin in (reach, -reach))
        return (np.count_nonzero(outer) - np.count_nonzero(inner)) / (outer.size - inner.size)

    return median(map(inked, cells)) < HEAVIEST


def _outermost(cells: list[Cell]) -> list[Cell]:
    """Less frames round other cells, and the shapes of letters within one."""
    boxes = np.array([cell.box for cell in cells]).reshape(-1, 4)
    middles, areas = (boxes[:, 2:] + boxes[:, :2]) / 2, (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    kept = np.ones(len(cells), bool)
    for n, box in enumerate(boxes):
        within = ((box[:2] < middles) & (middles < box[2:])).all(axis=1) & (areas < areas[n])
        if within.sum() > MOST_WITHIN:
            kept[n] = False
        else:
            kept &= ~within
    return list(compress(cells, kept))


def _rows(cells: list[Cell]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda cell: cell.box.bottom):
        if (
            not rows
            or cell.box.bottom - rows[-1][-1].box.bottom > (cell.box.bottom - cell.box.top) / 2
        ):
            rows.append([])
        rows[-1].append(cell)
    return [sorted(row, key=lambda cell: cell.box.left) for row in rows]


def _words(
    row: list[Cell], number: int, read: dict[Cell, Akshara], is_comb: bool
) -> Iterator[Placed]:
    """A word for each filled cell; but in a comb, digits side by side are one number."""

    def word_of(item: tuple[int, Cell]) -> int:
        column, cell = item
        return 0 if is_comb and cell in read and read[cell].text.isdecimal() else column

    for _, group in groupby(enumerate(row, 1), key=word_of):
        columns, cells = zip(*group, strict=True)
        if aksharas := [read[cell] for cell in cells if cell in read]:
            yield Placed(
                ReadWord(aksharas, prod(a.confidence for a in aksharas)), number, columns[0]
            )
