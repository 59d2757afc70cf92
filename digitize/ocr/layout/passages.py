"""A passage: what becomes a region, while it is still in the frame's coordinates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from digitize.ocr.layout.measures import FAR, NEAR, SEVERAL, alike
from digitize.ocr.layout.phrases import Block, Phrase, Placed, Row, joined, middle_of, usual_core
from digitize.ocr.prepare.frame import Frame
from digitize.page import Role

#: A panel is darker than the paper by this many of 255 levels.
TINT = 10


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, parts: "Iterable[Area | Phrase | Row]") -> "Area":
        edges = [(part.left, part.top, part.right, part.bottom) for part in parts]
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Area | Phrase") -> bool:
        return self.left < other.centre < self.right and self.top < other.middle < self.bottom

    def overlap(self, other: "Area | Phrase | Row") -> float:
        """From side to side. Less than nothing, where there is a gap."""
        return min(self.right, other.right) - max(self.left, other.left)


@dataclass(eq=False)
class Passage:
    role: Role
    #: None in a picture, or in what was not read.
    rows: list[Row]
    area: Area
    continues: bool = False
    #: A blank or a rule stands over it, or it opens a column.
    apart: bool = False
    #: It is a table, or is in a box.
    enclosed: bool = False
    #: Its last line reaches the margin.
    ends_full: bool = False
    #: Its first line is indented, or hangs out. None where that cannot be told.
    opens_offset: bool | None = None

    @classmethod
    def of(cls, role: Role, rows: list[Row]) -> "Passage":
        return cls(role, rows, Area.around(rows))

    @property
    def core(self) -> float:
        return usual_core(joined(self.rows))

    @property
    def block(self) -> Block:
        return [
            [Placed(word, p.column and number, p.column) for p in row for word in p.words]
            for number, row in enumerate(self.rows, 1)
        ]


def holding(passages: Sequence[Passage]) -> Phrase:
    for passage in passages:
        passage.enclosed = True
    left, top, right, bottom = Area.around(passage.area for passage in passages)
    return Phrase([], left, right, top, bottom, -1, held=passages)


@dataclass(frozen=True)
class Ground:
    """What the text of a page is set among."""

    #: That of the body text.
    core: float
    page: Area
    level_rules: list[Area]
    upright_rules: list[Area]
    #: What lines may stop short at: pictures, unread words, and side text once it is set aside.
    obstacles: list[Area]
    frame: Frame

    def is_sidebar(self, rows: list[Row]) -> bool:
        """They are on a narrow tinted panel: the tone changes at its edge as no shadow's does."""
        area, reach = Area.around(rows), NEAR * self.core
        if len(rows) < SEVERAL or area.width > self.page.width / 2:
            return False
        steps = []
        for row in rows[:: len(rows) // SEVERAL][:SEVERAL]:
            xs = area.left - FAR * self.core, area.left, area.right - reach, area.right + reach
            before, start, end, after = (self._tone(x, row.top, reach) for x in xs)
            steps.append(max(before, after) - max(start, end) - abs(start - end))
        return middle_of(steps) > TINT

    def _tone(self, x: float, y: float, size: float) -> int:
        """That of the paper in a square. Nothing, beyond the scan."""
        across, down = (self.frame.to_scan @ (x + size / 2, y, 1)).astype(int).tolist()
        half = round(size * self.frame.zoom / 2) + 1
        square = np.s_[
            max(down - half, 0) : max(down + half, 0), max(across - half, 0) : max(across + half, 0)
        ]
        counts = np.bincount(self.frame.pyramid[0][square].ravel(), minlength=1)
        return int(counts.argmax())

    def rule_across(self, span: Area | Row, top: float, bottom: float) -> Area | None:
        """The longest level rule between these heights, and over or under the span.

        Those of ruled paper, or of a list with a rule under each line, part nothing.
        """
        between = (r for r in self.level_rules if top < r.middle < bottom and r.overlap(span) > 0)
        rule = max(between, key=lambda rule: rule.width, default=None)
        if rule is None:
            return None
        near = (
            r for r in self.level_rules if abs(r.middle - rule.middle) < SEVERAL * FAR * self.core
        )
        return rule if sum(alike(r.overlap(rule), rule.width) for r in near) <= SEVERAL else None
