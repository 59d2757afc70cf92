"""How each line of a column is set: its indent, the room after it, and the space above it."""

from dataclasses import dataclass
from itertools import pairwise

from digitize.ocr.layout.measures import (
    FAR,
    FLUSH,
    INDENT,
    LARGER,
    NEAR,
    PROSE_WIDTH,
    SEVERAL,
    SMALLER,
    alike,
)
from digitize.ocr.layout.passages import Area, Ground
from digitize.ocr.layout.phrases import Row, middle_of
from digitize.page import cues


@dataclass(slots=True)
class Set:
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
        return self.indent > 2 * (self.row.width / self.row.core + self.room)

    @property
    def is_entry(self) -> bool:
        """A line of a list of contents, or of an index."""
        *title, number = self.row
        if not title or cues.ends_in_danda(self.text) or not cues.has_words(self.text):
            return False
        far = number.left - title[-1].right > FAR * number.core or "..." in self.text
        return far and bool(cues.is_number(Row([number]).text))

    def had_room_for(self, following: "Set") -> bool:
        word = following.row[0].words[0]
        return self.room > (word.right - word.left) / self.row.core + NEAR


def measured(rows: list[Row], column: Area, ground: Ground) -> list[Set]:
    rows, glosses = _without_glosses(rows)
    # A line or two may stick out of the column.
    odd = len(rows) // (2 * SEVERAL + 2)
    left, right = sorted(row.left for row in rows)[odd], sorted(row.right for row in rows)[~odd]
    if sum(alike(row.width, right - left) for row in rows) <= SEVERAL:
        left, right = column.left, column.right
    pitches = [a.drop_to(b) / min(a.core, b.core) for a, b in pairwise(rows)]
    drops = [a.drop_to(b) for a, b in pairwise(rows)]
    usual = middle_of(drops)
    lines = []
    for n, row in enumerate(rows):
        start, end = left, right
        for area in ground.obstacles:
            if area.top - NEAR * row.core < row.top < area.bottom + INDENT * row.core:
                if area.centre > row.right:
                    end = min(end, area.left - INDENT * row.core)
                elif area.centre < row.left:
                    start = max(start, area.right + INDENT * row.core)
        if _is_justified(rows, n):
            end = row.right
        spacing, ruled = 1.0, False
        if n:
            near = [*drops[max(n - 2, 0) : n - 1], *drops[n : n + 1]]
            least = max(min(near, default=usual), min(usual, NEAR * ground.core))
            spacing = max(drops[n - 1] / (least or 1), pitches[n - 1] * LARGER / FAR)
            rule = ground.rule_across(row, rows[n - 1].bottom + FLUSH * row.core, row.top)
            ruled = rule is not None
        indent, room = (row.left - start) / row.core, (end - row.right) / row.core
        lines.append(Set(row, glosses[n], row.text, indent, room, spacing, ruled))
    return lines


def _without_glosses(rows: list[Row]) -> tuple[list[Row], list[list[Row]]]:
    lines, glosses, over = [], [], []
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        small = below is not None and row.core < SMALLER * below.core
        if (
            below
            and small
            and row.drop_to(below) < NEAR * below.core
            and not cues.has_words(row.text)
        ):
            over.append(row)
        else:
            lines.append(row)
            glosses.append(over)
            over = []
    return lines, glosses


def _is_justified(rows: list[Row], n: int) -> bool:
    """It is one of several lines that end at one margin, as beside a picture or in a quotation."""
    row = rows[n]
    flush = [
        abs(other.right - row.right) < FLUSH * row.core for other in rows[max(n - 2, 0) : n + 3]
    ]
    return sum(flush) >= SEVERAL
