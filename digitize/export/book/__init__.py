"""A document as its reader wants it: running text in blocks. Markdown and EPUB are views of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from digitize.page import Box, Language, Page, Role


class PageBreak(NamedTuple):
    """This page of the scan starts here: between blocks, or within one."""

    page: int


class Raised(NamedTuple):
    text: str


class Mark(NamedTuple):
    """A footnote's mark, as printed in the text."""

    text: str
    note: Note


Inline = str | Raised | Mark | PageBreak
Run = list[Inline]


@dataclass(eq=False)
class Note:
    #: Unique in the book.
    name: str
    #: As printed before the note.
    mark: str
    language: Language | None
    text: Run
    #: Whether a `Mark` leads to it. If none does it stands as a block, so that it is not lost.
    linked: bool = False


@dataclass(eq=False)
class Text:
    """A heading, paragraph, stanza, caption, margin note or item of a list."""

    role: Role
    language: Language | None
    #: A stanza's lines. Anything else is one.
    lines: list[Run]
    #: A heading's: 1 or 2.
    level: int = 0
    #: An item's number, letter or bullet.
    marker: str = ""


@dataclass(eq=False)
class Cell:
    text: Run = field(default_factory=list)
    #: That of its least sure word.
    confidence: float = 1.0


@dataclass(eq=False)
class Table:
    language: Language | None
    #: All of one length.
    rows: list[list[Cell]]
    #: The first and the last that it stands on.
    pages: tuple[int, int]
    #: Labels beside their values, with no row of headings.
    is_form: bool


@dataclass(eq=False)
class Figure:
    """What is on a page and is not in the text: a picture, or a gap."""

    kind: Literal["picture", "unread", "failed"]
    #: Without its lines.
    page: Page
    box: Box | None
    caption: Text | None = None

    @property
    def wants_caption(self) -> bool:
        return self.kind == "picture" and not self.caption

    @property
    def description(self) -> str:
        return {
            "picture": f"Picture on page {self.page.number}",
            "unread": f"Not read: part of page {self.page.number}",
            "failed": f"Not read: page {self.page.number}",
        }[self.kind]


Block = Text | Table | Figure | Note | PageBreak


def plain(run: Run) -> str:
    """As printed, with no links or breaks."""
    return "".join(
        part if isinstance(part, str) else part.text
        for part in run
        if not isinstance(part, PageBreak)
    )
