"""Change a page's words after it has been laid out, keeping its lines and regions true."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from digitize.ingest.text import upright
from digitize.page import Box, Line, Page, Region, Word

#: A word joins a line that it is level with, if it is within this many heights of a word there.
NEAR = 4
#: In choosing the word that another belongs with, a step down counts as this many along.
DOWN_COST = 20


def with_words(page: Page, changes: Mapping[int, list[Word]], added: Sequence[Word]) -> Page:
    """`changes` gives, by a word's `id`, those that take its place. `added` find their own."""
    lines = [
        Line(words, line.region)
        for line in page.lines
        if (words := tuple(new for word in line.words for new in changes.get(id(word), [word])))
    ]
    if added:
        spare = max((region.number for region in page.regions), default=0) + 1
        lines = _with_added(lines, added, page.rotation, spare)
    regions = {region.number: region for region in page.regions}
    for line in lines:
        region = regions.get(line.region) or Region(line.region, "paragraph", line.box)
        regions[line.region] = replace(region, box=Box.around([region.box, line.box]))
    status = "ok" if lines else page.status
    return replace(page, lines=tuple(lines), regions=tuple(regions.values()), status=status)


def _with_added(lines: list[Line], added: Sequence[Word], angle: int, spare: int) -> list[Line]:
    rows = [(list(line.words), line.region) for line in lines]
    placed = [(word, row) for row in rows for word in row[0]]
    boxes = np.array([upright(word.box, angle) for word in (*(w for w, _ in placed), *added)])
    for word in added:
        if not placed:
            rows.append(([word], spare))
            placed.append((word, rows[0]))
            continue
        (left, top, right, bottom), others = boxes[len(placed)], boxes[: len(placed)]
        along = np.maximum(0, np.maximum(others[:, 0] - right, left - others[:, 2]))
        middle = (top + bottom) / 2
        down = np.maximum(0, np.maximum(others[:, 1] - middle, middle - others[:, 3]))
        nearest = int(np.argmin(along + DOWN_COST * down))
        (neighbour, row), other = placed[nearest], others[nearest]
        level = min(bottom, other[3]) > max(top, other[1])
        after = left + right > other[0] + other[2] if level else top > other[1]
        near = along[nearest] <= NEAR * max(bottom - top, other[3] - other[1])
        if neighbour.row or (level and near):
            word = replace(word, row=neighbour.row, column=neighbour.column)
            row[0].insert(row[0].index(neighbour) + after, word)
        else:
            at = next(index for index, one in enumerate(rows) if one is row)
            rows.insert(at + after, row := ([word], row[1]))
        placed.append((word, row))
    return [Line(tuple(words), region) for words, region in rows]
