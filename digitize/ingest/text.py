"""The text that a file holds beside its pixels. Whether it is right is decided later."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from digitize.page import Box

#: Stands for a glyph that the file maps to no character.
UNMAPPED = "\0"


class Glyph(NamedTuple):
    """One code point. Those of a ligature share its box."""

    text: str
    #: Equal for the glyphs of one font, within a page.
    font: int
    box: Box
    raised: bool = False


@dataclass(frozen=True, eq=False)
class TextWord:
    glyphs: tuple[Glyph, ...]
    box: Box
    #: Degrees counter-clockwise.
    angle: int = 0

    @property
    def text(self) -> str:
        return "".join([glyph.text for glyph in self.glyphs])


@dataclass(frozen=True)
class Field:
    """What was typed into a form, and is not in the pixels unless `drawn`."""

    text: str
    box: Box
    drawn: bool


@dataclass(frozen=True)
class TextLayer:
    """In the pixels of the page's scan. It serves until the document's next page is scanned."""

    words: Sequence[TextWord]
    fields: Sequence[Field]
    #: Of some words, those that a person can see whole. It draws the page, so ask only once.
    showing: Callable[[Sequence[TextWord]], list[TextWord]]


def upright(box: Sequence[float], angle: int) -> tuple[float, float, float, float]:
    """A box's left, top, right and bottom, as seen by the reader of print turned by `angle`."""
    left, top, right, bottom = box
    for _ in range(angle // 90 % 4):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom
