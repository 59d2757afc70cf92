"""The result of reading a page. Text, Parquet and every export are views of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from digitize.errors import DigitizeError

if TYPE_CHECKING:
    import pyarrow as pa
    from PIL import Image

    from digitize.arrays import Array

Status = Literal["ok", "blank", "no_text", "failed"]
Origin = Literal["ocr", "pdf", "person"]
Language = Literal["hi", "mr", "sa", "ne", "en"]
Role = Literal[
    "paragraph", "heading", "verse", "list", "table", "caption",
    "footnote", "margin", "header", "footer", "picture", "unread",
]  # fmt: skip
#: The text that is read straight through. The rest stands beside it.
BODY_ROLES: tuple[Role, ...] = ("paragraph", "heading", "verse", "list", "table")


class Box(NamedTuple):
    """Pixels of the page as a viewer shows it. `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(frozen=True, slots=True)
class Char:
    """An akshara, or a single digit, Latin letter or mark of punctuation."""

    text: str
    confidence: float
    box: Box
    angle: float = 0.0
    #: A footnote's mark or an exponent.
    raised: bool = False


@dataclass(frozen=True, slots=True)
class Word:
    chars: tuple[Char, ...]
    confidence: float
    row: int | None = None
    column: int | None = None
    origin: Origin = "ocr"
    #: What else the recognizer thought that it might say, likeliest first. These are not stored.
    alternatives: tuple[str, ...] = field(default=(), repr=False, compare=False)

    @property
    def corrected(self) -> bool:
        return self.origin == "person"

    @property
    def text(self) -> str:
        return "".join([char.text for char in self.chars])

    @property
    def box(self) -> Box:
        return Box.around([char.box for char in self.chars])


@dataclass(frozen=True, slots=True)
class Line:
    """A printed line, or one row of a table."""

    words: tuple[Word, ...]
    region: int = 1

    @property
    def text(self) -> str:
        first = self.words[0]
        parts = ["\t" * ((first.column or 1) - 1), first.text]
        for before, word in pairwise(self.words):
            parts += "\t" * ((word.column or 0) - (before.column or 0)) or " ", word.text
        return "".join(parts)

    @property
    def box(self) -> Box:
        return Box.around([word.box for word in self.words])


@dataclass(frozen=True, slots=True)
class Region:
    """A paragraph, stanza, note, table or picture. Its lines are those that bear its number."""

    #: From 1, in reading order.
    number: int
    role: Role
    box: Box
    language: Language | None = None
    #: It carries on the last region of its role, across a column or a page.
    continues: bool = False


def regions_around(lines: Iterable[Line]) -> tuple[Region, ...]:
    """Plain regions, for lines whose roles are not known."""
    groups = [list(group) for _, group in groupby(lines, key=lambda line: line.region)]
    return tuple(
        Region(
            group[0].region,
            "table" if group[0].words[0].row else "paragraph",
            Box.around(line.box for line in group),
        )
        for group in groups
    )


@dataclass(frozen=True, slots=True)
class Page:
    source: str
    #: From 1. None where the file did not open.
    number: int | None
    status: Status
    lines: tuple[Line, ...] = ()
    error: str | None = None
    width: int | None = None
    height: int | None = None
    dpi: float | None = None
    #: How far the print is turned, and then tilted, in degrees counter-clockwise.
    rotation: int = 0
    skew: float = 0.0
    regions: tuple[Region, ...] = ()
    #: The main one.
    language: Language | None = None
    #: The share, 0 to 1, of what looks like text that was not read.
    unread: float = 0.0
    #: Loads the pixels again, so that a list of pages need not hold them.
    scan: Callable[[], Array] | None = field(default=None, repr=False, compare=False)

    @property
    def text(self) -> str:
        return "".join([line.text + "\n" for line in self.lines])

    @property
    def words(self) -> Iterator[Word]:
        return (word for line in self.lines for word in line.words)

    @property
    def confidence(self) -> float | None:
        """The mean over its words: the share of them that are expected to be right."""
        confidences = [word.confidence for word in self.words]
        return sum(confidences) / len(confidences) if confidences else None

    def to_arrow(self) -> pa.Table:
        """One row a word, as in a run's `words` files."""
        from digitize.page.table import words_table

        return words_table(self, sha256=None)

    def overlay(self) -> Image.Image:
        """The page with its regions, reading order, lines, words and aksharas drawn on it."""
        from digitize.page.overlay import draw_overlay

        if self.scan is None:
            raise DigitizeError(f"{self.source} has no picture: {self.error}")
        return draw_overlay(self, self.scan())

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows."""
        return self.overlay()._repr_png_() if self.scan else None
