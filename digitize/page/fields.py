"""A form's fields. They follow from a page's words and regions, and so follow corrections too.

A form is a `list` region whose words have a `row` and a `column`. Along a row, each odd column
holds a label, and the even column after it holds that label's value.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from digitize import script
from digitize.page import Box, Page, Role, Word

FORM_ROLE: Role = "list"
#: The words that stand for a box with a tick, a box without one, and a blank left empty.
TICKED, UNTICKED, BLANK = "☑", "☐", "_"
#: What is printed between a label and its value, and is part of neither.
_PARTING = " :-–—._"
#: A question's number or letter, which is not part of its label. The S of "S. No." is.
NUMBERING = r"\(?(?:\d{1,2}|(?![A-Z]\.)\w)[.)]"


class Field(NamedTuple):
    label: str
    #: Empty where nothing was filled in. Of a row of boxes, the choices that were ticked.
    value: str
    #: That of the value's least sure word.
    confidence: float
    #: None for a value with no label.
    label_box: Box | None
    value_box: Box
    region: int
    row: int


def fields_of(page: Page) -> list[Field]:
    """In reading order."""
    forms = {region.number for region in page.regions if region.role == FORM_ROLE}
    # Outside Sanskrit, a label's visarga is a colon that was set close.
    fields, parting = [], _PARTING + script.VISARGA * (page.language != "sa")
    for line in page.lines:
        if line.region in forms and (row := line.words[0].row):
            cells = {n or 0: list(words) for n, words in groupby(line.words, lambda w: w.column)}
            # Print after a row's last value is a unit or a remark, and asks for nothing.
            last = max(max(cells), 2)
            for column in sorted({n + n % 2 for n in cells if 0 < n + n % 2 <= last}):
                for label, value, words in _entries(cells.get(column - 1, []), cells.get(column)):
                    confidence = min(word.confidence for word in words)
                    boxes = _box(label) if label else None, _box(words)
                    name = re.sub(f"^{NUMBERING} ", "", _text(label)).rstrip(parting)
                    fields.append(Field(name, value, confidence, *boxes, line.region, row))
    return fields


def _entries(
    label: list[Word], cell: list[Word] | None
) -> Iterator[tuple[list[Word], str, list[Word]]]:
    """Each label's words, its value, and the words that the value rests on."""
    choices = _choices(cell or [])
    if not cell:  # A ruled table's empty cell has no word to stand for it.
        yield label, "", label
    elif not any(name for _, name in choices):
        yield label, _text([word for word in cell if word.text.strip(BLANK)]), cell
    elif label:
        ticked = [_text(name) for box, name in choices if box.text == TICKED]
        said = [word for box, name in choices for word in [box, *name * (box.text == TICKED)]]
        yield label, ", ".join(ticked), said
    else:
        yield from ((name, box.text, [box]) for box, name in choices)


def _choices(cell: list[Word]) -> list[tuple[Word, list[Word]]]:
    """Each box and its name, which follows it unless the cell begins with a name."""
    boxes = [n for n, word in enumerate(cell) if word.text in (TICKED, UNTICKED)]
    if boxes and boxes[0] == 0:
        spans = zip([n + 1 for n in boxes], [*boxes[1:], len(cell)], strict=True)
    else:
        spans = zip([0, *(n + 1 for n in boxes)], boxes, strict=False)
    return [(cell[n], cell[start:end]) for n, (start, end) in zip(boxes, spans, strict=True)]


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _box(words: Sequence[Word]) -> Box:
    return Box.around(word.box for word in words)
