"""`--layout boxes`: a character in each cell of a form's grids and combs."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from math import prod

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.cells import Cell, find_cells
from digitize.classifiers.identify import identify, lifted
from digitize.ocr.layout.phrases import Block, Placed
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.sheet import Sheet
from digitize.ocr.recognize.readings import Akshara, ReadWord, Recognizer
from digitize.page import Box

#: As shares of a cell's side: the least height or width of writing, and the rim where scraps of
#: the rules and of the next cell's writing lie.
LEAST_WRITING, RIM = 0.14, 0.09
#: A speck has fewer pixels than this share of the cell's side.
SPECK = 1 / 12
#: Separate boxes no further apart than this share of their width are one comb.
COMB_GAP = 0.6


def read_boxes(sheet: Sheet, recognizer: Recognizer, only: str) -> list[Block]:
    cells, rules = find_cells(sheet.mask)
    writing = sheet.mask & ~rules
    filled = {cell: found for cell in cells if (found := _writing_in(cell.box, writing, sheet.ink))}
    identities = identify([image for image, _ in filled.values()], recognizer, only)
    read = {
        cell: Akshara(one.text, one.confidence, *box, one.angle)
        for (cell, (_, box)), one in zip(filled.items(), identities, strict=True)
        if one.text
    }
    regions = [
        [
            line
            for n, row in enumerate(rows, 1)
            if (line := list(_words(row, n, read, len(rows) == 1)))
        ]
        for rows in _grids(cells)
    ]
    return [region for region in regions if region]


def _writing_in(cell: Box, writing: Array, ink: Array) -> tuple[Array, Box] | None:
    window = np.s_[cell.top : cell.bottom, cell.left : cell.right]
    blobs = Blobs.of(np.ascontiguousarray(writing[window]))
    size = np.array(blobs.labels.shape[::-1])
    inside = (blobs.boxes[:, 2:] > RIM * size) & (blobs.boxes[:, :2] < (1 - RIM) * size)
    own = inside.all(axis=1) & (blobs.areas > SPECK * size.min())
    if not (np.maximum(blobs.widths, blobs.heights)[own] > LEAST_WRITING * size.min()).any():
        return None
    box = Box(*np.add(blobs.around(own), cell[:2] * 2).tolist())
    return lifted(ink[window], own[blobs.labels]), box


def _grids(cells: list[Cell]) -> list[list[list[Cell]]]:
    """Each grid or comb as rows of cells, from the top down."""
    grids = []
    for _, group in groupby(sorted(cells, key=lambda cell: cell.grid), key=lambda cell: cell.grid):
        grids.append(_rows(list(group)))
    lone = [rows[0][0] for rows in grids if len(rows) == len(rows[0]) == 1]
    grids = [rows for rows in grids if len(rows) > 1 or len(rows[0]) > 1]
    for row in _rows(lone):
        grids.append([row[:1]])
        for before, cell in pairwise(row):
            if cell.box.left - before.box.right > COMB_GAP * (cell.box.right - cell.box.left):
                grids.append([[]])
            grids[-1][0].append(cell)
    by_corner = {rows[0][0]: rows for rows in grids}
    return [by_corner[corner] for row in _rows(list(by_corner)) for corner in row]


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
