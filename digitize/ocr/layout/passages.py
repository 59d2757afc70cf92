"""A passage: what becomes a region, while it is still in the frame's coordinates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from digitize.ocr.layout.phrases import Block, Phrase, Placed, Row, joined, usual_core
from digitize.page import Role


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
    #: What lines may stop short at: pictures, and side text once it has been set aside.
    obstacles: list[Area]

    def rule_across(self, span: Area | Row, top: float, bottom: float) -> Area | None:
        """The longest level rule between these heights, and over or under the span."""
        between = (r for r in self.level_rules if top < r.middle < bottom and r.overlap(span) > 0)
        return max(between, key=lambda rule: rule.width, default=None)
