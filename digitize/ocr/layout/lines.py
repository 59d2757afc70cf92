"""How each line of a column is set: its indent, the room after it, and the space above it."""

from dataclasses import dataclass
from itertools import pairwise

from digitize.ocr.layout.measures import (
    FAR,
    FLUSH,
    INDENT,
    LARGER,
    LOOSE_PITCH,
    MOST,
    NEAR,
    PROSE_WIDTH,
    SEVERAL,
)
from digitize.ocr.layout.passages import Area, Ground
from digitize.ocr.layout.phrases import Row, middle_of
from digitize.page import cues


@dataclass(slots=True)
class SetLine:
    """A row as it is set in its column. Lengths are in its cores."""

    row: Row
    #: Small figures printed over it, which do not count as lines.
    glosses: list[Row]
    text: str
    indent: float
    room: float
    #: Its distance from the line above, as a multiple of the pitch thereabouts.
    spacing: float
    #: A level rule lies between it and the line above.
    ruled: bool
    opens_column: bool
    #: It ends an entry of an index, or of a list of contents.
    is_entry: bool = False
    #: It is one of a column of numbered verses that take a line each.
    is_couplet: bool = False

    @property
    def is_spaced(self) -> bool:
        return self.spacing > LARGER or self.ruled

    @property
    def is_full(self) -> bool:
        return self.room < NEAR and self.row.width / self.row.core > max(
            PROSE_WIDTH / 2, self.indent
        )

    @property
    def is_centred(self) -> bool:
        inset = min(self.indent, self.room)
        return inset > NEAR and abs(self.indent - self.room) < NEAR + inset / FAR

    @property
    def is_flush_right(self) -> bool:
        """As a date or a signature is."""
        far = self.indent > 2 * (self.row.width / self.row.core + self.room)
        return far and bool(cues.has_words(self.text))

    def had_room_for(self, following: "SetLine") -> bool:
        word = following.row[0].words[0]
        room = self.room + self.indent * (self.is_centred and following.is_centred)
        return room > (word.right - word.left) / self.row.core + NEAR


def measured(rows: list[Row], column: Area, ground: Ground) -> list[SetLine]:
    rows, glosses = _without_glosses(rows)
    left, right = _margins(rows, column)
    lines = []
    for n, (row, spacing) in enumerate(zip(rows, _spacings(rows, ground.core), strict=True)):
        start, end = left, row.right if _is_justified(rows, n) else right
        for area in ground.obstacles:
            if area.top - NEAR * row.core < row.top < area.bottom + INDENT * row.core:
                if area.centre > row.right:
                    end = min(end, area.left - INDENT * row.core)
                elif area.centre < row.left:
                    start = max(start, area.right + INDENT * row.core)
        ruled = n > 0 and ground.rule_across(row, rows[n - 1].bottom + FLUSH * row.core, row.top)
        indent, room = (row.left - start) / row.core, (end - row.right) / row.core
        lines.append(SetLine(row, glosses[n], row.text, indent, room, spacing, bool(ruled), not n))
    numbered = [line for line in lines if line.text[-1].isdigit() or cues.ends_stanza(line.text)]
    if sum(bool(cues.ends_stanza(line.text)) for line in numbered) > max(
        SEVERAL, len(numbered) / 2
    ) and len(numbered) > MOST * len(lines):
        for line in numbered:
            line.is_couplet = cues.share_of_letters(line.text) > 1 / 2
    _mark_entries(lines)
    return lines


def _mark_entries(lines: list[SetLine]) -> None:
    """A page's number is set far from its title, or ends most of a column's short lines."""
    entries = [line for line in lines if line.text[-1].isdigit() and cues.is_entry(line.text)]
    short = [line for line in entries if line.row.width < 2 * PROSE_WIDTH * line.row.core]
    index = len(short) > max(SEVERAL, MOST * len(lines))
    for line in entries:
        *title, number = line.row
        far = bool(title) and number.left - title[-1].right > FAR * number.core
        line.is_entry = index or ".." in line.text or (far and bool(cues.is_number(number.text)))


def _margins(rows: list[Row], column: Area) -> tuple[float, float]:
    """Those that the lines show, though one or two stick out; or else the column's."""
    odd = len(rows) // (2 * SEVERAL + 2)
    left, right = sorted(row.left for row in rows)[odd], sorted(row.right for row in rows)[~odd]
    flush = sum(abs(row.left - left) < INDENT * row.core for row in rows)
    return (left, right) if flush > SEVERAL else (column.left, column.right)


def _spacings(rows: list[Row], core: float) -> list[float]:
    drops = [a.drop_to(b) for a, b in pairwise(rows)]
    sizes = [min(a.core, b.core) for a, b in pairwise(rows)]
    usual, spacings = min(middle_of(drops), NEAR * core), [1.0]
    for n, (drop, size) in enumerate(zip(drops, sizes, strict=True)):
        near = [
            drops[m] for m in (n - 1, n + 1) if 0 <= m < len(drops) and sizes[m] * LARGER > size
        ]
        pitch = (
            max(min(near, default=0), usual * max(size / core, 1)) if near else LOOSE_PITCH * size
        )
        spacings.append(max(drop / pitch, drop / size * LARGER / (2 * FAR)))
    return spacings


def _without_glosses(rows: list[Row]) -> tuple[list[Row], list[list[Row]]]:
    lines, glosses, over = [], [], []
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        if below and row.drop_to(below) < NEAR * below.core and _is_gloss(row, below):
            over.append(row)
        else:
            lines.append(row)
            glosses.append(over)
            over = []
    return lines, glosses


def _is_gloss(row: Row, below: Row) -> bool:
    scattered = len(row) > 1 or row.left > below.left + INDENT * below.core
    return scattered and not cues.has_words(row.text) and not cues.ends_sentence(row.text)


def _is_justified(rows: list[Row], n: int) -> bool:
    """It is one of several lines that wrap at one margin, as beside a picture or in a quotation."""
    row = rows[n]
    flush = [r for r in rows[max(n - 2, 0) : n + 3] if abs(r.right - row.right) < FLUSH * row.core]
    return len(flush) >= SEVERAL and not all(cues.ends_sentence(other.text) for other in flush[1:])
