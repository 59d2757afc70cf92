"""From a table's lines to its rows: a cell that wraps stays one cell."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from digitize.ocr.layout.measures import LARGER, SEVERAL
from digitize.ocr.layout.passages import Passage
from digitize.ocr.layout.phrases import Phrase, Row, joined, middle_of, rows_of, words_of
from digitize.page import cues


def cells_of(phrases: list[Phrase]) -> dict[int, list[Phrase]]:
    cells = defaultdict(list)
    for phrase in phrases:
        cells[phrase.column or 0].append(phrase)
    return dict(sorted(cells.items()))


def has_key_column(bands: list[list[Phrase]]) -> bool:
    """Rules part a table's cells if those of some column are short. Otherwise they part texts."""
    heights = defaultdict(list)
    for band in bands:
        for column, cell in cells_of(band).items():
            heights[column].append(len(rows_of(cell)))
    return any(len(lines) > 1 and middle_of(lines) <= SEVERAL for lines in heights.values())


def table_of(bands: list[list[Phrase]]) -> Passage:
    """From the phrases between each two level rules, which know their columns."""
    cells = cells_of(joined(bands))
    widths = {column: Row(cell).width for column, cell in cells.items()}
    rows: list[list[Phrase]] = []
    for number, band in enumerate(bands):
        lines = rows_of(band)
        unruled = len(bands) == 1 or (number and len(bands) <= SEVERAL and _is_level(lines))
        rows += _rows_in(lines, widths) if unruled or _has_amounts(lines) else [band]
    return Passage.of(
        "table",
        [
            Row([p for cell in cells_of(row).values() for p in joined(rows_of(cell))])
            for row in rows
        ],
    )


def _complete(lines: list[Row]) -> list[Row]:
    columns = {phrase.column for line in lines for phrase in line}
    return [line for line in lines if {phrase.column for phrase in line} == columns]


def _is_level(lines: list[Row]) -> bool:
    """Most of the lines have something in every column, as a ledger's do."""
    return len(_complete(lines)) > max(SEVERAL, len(lines) / 2)


def _has_amounts(lines: list[Row]) -> bool:
    """Two numbers, one under the other, are not one cell if the rest of both lines is filled."""
    amounts = [_numbered(line) for line in _complete(lines)]
    return any(above & below for above, below in pairwise(amounts))


def _numbered(phrases: list[Phrase]) -> set[int]:
    return {column for column, cell in cells_of(phrases).items() if cues.is_number(Row(cell).text)}


def _rows_in(lines: list[Row], widths: dict[int, float]) -> Iterator[list[Phrase]]:
    pitches = [above.drop_to(line) for above, line in pairwise(lines)]
    complete = set(map(id, _complete(lines)))
    tight = LARGER * max(min(pitches, default=0), lines[0].core)
    # Rows that are spaced apart show where they start, even if every cell of one wraps.
    spaced = sum(pitch > tight for pitch in pitches) > 1 and any(
        pitch <= tight and id(line) not in complete
        for line, pitch in zip(lines[1:], pitches, strict=True)
    )
    row = list(lines[0])
    for (above, line), pitch in zip(pairwise(lines), pitches, strict=True):
        before, after = cells_of(row), cells_of(line)
        fewer = after.keys() < before.keys()
        wraps = pitch <= tight * (1 if spaced else LARGER) and (spaced or fewer)
        if not wraps or _numbered(line) & _numbered(row) or not _ran_out(above, after, widths):
            yield row
            row = []
        row += line
    yield row


def _ran_out(above: Row, cells: dict[int, list[Phrase]], widths: dict[int, float]) -> bool:
    """Whether the line above had several words in a cell, and no room for the next one."""
    return any(
        len(words_of(cell)) > 1
        and Row(cell).width + above.core + word.right - word.left > widths[column] / LARGER
        for column, cell in cells_of(above).items()
        for word in words_of(cells.get(column, ()))[:1]
    )
