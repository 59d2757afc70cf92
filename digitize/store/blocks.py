"""A page's regions while edits are put into it. Every box here is upright."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from digitize.page import Box, Line, Page, Region, Role, regions_around
from digitize.page.fields import FORM_ROLE
from digitize.store.covering import Run, area, common, holds, likeness, upright
from digitize.store.edits import Edit

#: The roles of regions that have no lines.
WORDLESS: tuple[Role, ...] = ("picture", "unread")
#: Two boxes are one region's if they share this much of what they cover together.
SAME_REGION = 0.8
#: Otherwise an edit reaches the regions that have this share of themselves inside its box.
MOSTLY = 0.5
#: What a drawn line leaves of an unread region is a sliver if it is under this share of the
#: line's height.
SLIVER = 0.6


class Version(NamedTuple):
    edit: Edit
    #: The whole line, once the edit was made. None if it is held or taken back.
    text: str | None


@dataclass(frozen=True, eq=False)
class DraftLine(Run):
    """A line that was removed stays, as words with no text, and so keeps its history."""

    #: What the recognizer read here.
    read: str = ""
    versions: tuple[Version, ...] = ()

    @property
    def removed(self) -> bool:
        return not self.words[0].text

    @property
    def text(self) -> str:
        return "" if self.removed else Line(self.words).text


@dataclass(eq=False)
class Block:
    region: Region
    box: Box
    lines: list[DraftLine] = field(default_factory=list)

    @property
    def has_cells(self) -> bool:
        is_form = self.region.role == FORM_ROLE and any(li.words[0].row for li in self.lines)
        return self.region.role == "table" or is_form

    def give_role(self, role: Role) -> None:
        if role != self.region.role and (self.lines or role in WORDLESS):
            self.region = replace(self.region, role=role, continues=False)
            self.number_rows()

    def number_rows(self) -> None:
        """Words have a row and a column just where the region has cells."""
        rows = [line.words[0].row or 0 for line in self.lines]
        if not all(a < b for a, b in pairwise([0, *rows])):
            rows = list(range(1, len(rows) + 1))
        cells = self.has_cells
        for n, (line, row) in enumerate(zip(self.lines, rows, strict=True)):
            wanted = [(row, w.column or 1) if cells else (None, None) for w in line.words]
            if wanted != [(word.row, word.column) for word in line.words]:
                pairs = zip(line.words, wanted, strict=True)
                words = tuple(replace(word, row=r, column=c) for word, (r, c) in pairs)
                self.lines[n] = replace(line, words=words)


def blocks_of(page: Page) -> list[Block]:
    regions = page.regions or regions_around(page.lines)
    blocks = {r.number: Block(r, upright(r.box, page.rotation)) for r in regions}
    for line in page.lines:
        blocks[line.region].lines.append(DraftLine(line.words, page.rotation, line.text))
    return list(blocks.values())


def blocks_at(blocks: list[Block], box: Box) -> list[Block]:
    """The region that had this box, or those into which a later reading has cut it."""
    best = max(blocks, key=lambda block: likeness(block.box, box), default=None)
    if best and likeness(best.box, box) >= SAME_REGION:
        return [best]
    return [block for block in blocks if area(common(block.box, box)) > MOSTLY * area(block.box)]


def insert_line(blocks: list[Block], line: DraftLine) -> Block:
    """Put a line that the reading lacks where it is read, and take it out of what is unread."""
    box = line.box
    height = box.bottom - box.top
    near = [b for b in blocks if b.lines and area(common(b.box, _taller(box, height // 2)))]
    home = max(near, key=lambda block: area(common(block.box, box)), default=None)
    if not home:
        home = Block(Region(0, "paragraph", box), box)
        blocks.insert(_place_among(blocks, box), home)
    home.lines.insert(sum(_precedes(other.box, box) for other in home.lines), line)
    home.box = Box.around([home.box, box])
    for n, block in reversed(list(enumerate(blocks))):
        if block.region.role == "unread" and not block.lines and area(common(block.box, box)):
            blocks[n : n + 1] = [Block(block.region, rest) for rest in _without(block.box, box)]
    return home


def _place_among(blocks: list[Block], box: Box) -> int:
    """In the place of the unread region that it was, or else after the region above it."""
    for n, block in enumerate(blocks):
        if block.region.role == "unread" and holds(block.box, box):
            return n + (box.top - block.box.top > block.box.bottom - box.bottom)
    above = [(n, block.box) for n, block in enumerate(blocks, 1) if _precedes(block.box, box)]
    in_column = [(n, b) for n, b in above if b.left < box.right and box.left < b.right]
    return max((n for n, _ in in_column or above), default=0)


def _precedes(other: Box, box: Box) -> bool:
    middle = (box.top + box.bottom) / 2
    return other.bottom <= middle or (other.top <= middle and other.left < box.left)


def _taller(box: Box, margin: int) -> Box:
    return box._replace(top=box.top - margin, bottom=box.bottom + margin)


def _without(box: Box, line: Box) -> list[Box]:
    cut, least = common(box, line), SLIVER * (line.bottom - line.top)
    if cut.bottom - cut.top < least < box.bottom - box.top:  # It only grazes the region.
        return [box]
    pieces = [
        box._replace(bottom=cut.top),
        Box(box.left, cut.top, cut.left, cut.bottom),
        Box(cut.right, cut.top, box.right, cut.bottom),
        box._replace(top=cut.bottom),
    ]
    return [p for p in pieces if min(p.right - p.left, p.bottom - p.top) >= least]
