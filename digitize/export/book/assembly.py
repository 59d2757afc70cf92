"""Pages become blocks. A block is held back only while a later page may still add to it."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from digitize.export.book import Block, Cell, Figure, Mark, Note, PageBreak, Run, Table, Text, plain
from digitize.export.book.notes import Footnotes
from digitize.export.book.placing import heading_level, margins_beside_their_text
from digitize.export.book.runs import Marked, carry_on, joined, run_of, without_opening
from digitize.export.hyphens import Hyphens
from digitize.export.passages import Passage, cells_of, passages
from digitize.page import BODY_ROLES, Box, Line, Page, Region, Role
from digitize.page.cues import opens_item

#: Text may carry on this many pages later, past a plate and its blank back.
REACH = 3
#: A block that has run for this many pages is ended, so that memory stays flat.
LONGEST_BLOCK = 50


@dataclass(eq=False)
class _Held:
    block: Block
    first_page: int
    last_page: int


def blocks_of(pages: Iterable[Page], hyphens: Hyphens) -> Iterator[Block]:
    assembly = _Assembly(hyphens)
    for page in pages:
        assembly.add(page)
        yield from assembly.finished()
    assembly.close()
    yield from assembly.finished()


class _Assembly:
    def __init__(self, hyphens: Hyphens) -> None:
        self._hyphens, self._number = hyphens, 0
        self._held: deque[_Held] = deque()
        #: The last block of each role, while it may be carried on.
        self._open: dict[Role, _Held] = {}
        #: Whether the page has had any of its body yet.
        self._begun = False

    def add(self, page: Page) -> None:
        self._number, self._begun = page.number or 0, False
        self._open = {
            role: held
            for role, held in self._open.items()
            if self._number - held.last_page <= REACH
            and self._number - held.first_page < LONGEST_BLOCK
        }
        self._hold(PageBreak(self._number))
        found, bare = passages(page), replace(page, lines=(), regions=())
        if page.status == "failed" or (page.status == "no_text" and not found):
            whole = Box(0, 0, page.width or 0, page.height or 0)
            self._hold(Figure("failed", bare, None if page.status == "failed" else whole))
            self.close()
        footnotes = Footnotes(page, found, self._hyphens)
        for region, lines in margins_beside_their_text(found, page.rotation):
            if region.role in ("picture", "unread"):
                self._hold(Figure(region.role, bare, region.box))
            if region.role == "footnote":
                self._add_notes(region, footnotes.notes[region.number])
            elif lines and region.role not in ("header", "footer"):
                if lines[0].words[0].row:
                    self._add_table(region, lines, footnotes.marked, page.rotation)
                else:
                    self._add_text((region, lines), footnotes.marked, found, page.rotation)
                self._begun |= region.role in BODY_ROLES

    def close(self) -> None:
        self._open.clear()

    def finished(self) -> Iterator[Block]:
        """Those from before every open block. So a mark's note is whole when the mark is given."""
        horizon = min((held.first_page for held in self._open.values()), default=self._number + 1)
        while self._held and self._held[0].last_page < horizon:
            block = self._held.popleft().block
            if not (isinstance(block, Note) and block.linked):
                yield block

    def _hold(self, block: Block, role: Role | None = None) -> None:
        self._held.append(held := _Held(block, self._number, self._number))
        if role:
            self._open[role] = held

    def _earlier(self, region: Region) -> Block | None:
        held = self._open.get(region.role)
        return held.block if held and region.continues else None

    def _resume(self, role: Role) -> Run:
        """Carry on the open block. If it opens the page, the page's break moves into it."""
        held = self._open[role]
        held.last_page = self._number
        if self._begun or role not in BODY_ROLES:
            return []
        order = list(self._held)
        at = order.index(held)
        breaks = [later for later in order[at:] if isinstance(later.block, PageBreak)]
        self._held = deque(other for other in order if other not in breaks)
        # Were an earlier block carried on after this one, the breaks would be out of order.
        ended = [r for r, other in self._open.items() if r in BODY_ROLES and other in order[:at]]
        for other_role in ended:
            del self._open[other_role]
        return [PageBreak(later.first_page) for later in breaks]

    def _add_notes(self, region: Region, notes: list[Note]) -> None:
        if isinstance(earlier := self._earlier(region), Note):
            carry_on(earlier.text, notes[0].text, self._hyphens, self._resume(region.role))
            notes = notes[1:]
        for note in notes:
            self._hold(note, region.role)

    def _add_text(
        self, passage: Passage, marked: Marked, page: list[Passage], rotation: int
    ) -> None:
        region, lines = passage
        runs = [run_of(line.words, marked) for line in lines]
        if region.role != "verse":
            runs = [joined(runs, self._hyphens)]
        if isinstance(earlier := self._earlier(region), Text):
            breaks = self._resume(region.role)
            if region.role == "verse":
                earlier.lines[-1] += breaks
                earlier.lines += runs
            else:
                carry_on(earlier.lines[0], runs[0], self._hyphens, breaks)
            return
        text, last = Text(region.role, region.language, runs), self._held[-1].block
        if region.role == "heading":
            text.level = heading_level(passage, page, rotation)
            self._open = {r: held for r, held in self._open.items() if r not in BODY_ROLES}
        elif region.role == "list" and isinstance(opening := runs[0][0], str):
            marker = opens_item(opening)
            if marker and (rest := without_opening(runs[0], marker.end())):
                text.marker, text.lines = marker[0].strip(), [rest]
        elif region.role == "caption" and isinstance(last, Figure) and last.wants_caption:
            last.caption, self._open["caption"] = text, _Held(text, self._number, self._number)
            return
        self._hold(text, region.role)

    def _add_table(self, region: Region, lines: list[Line], marked: Marked, rotation: int) -> None:
        width = max(word.column or 1 for line in lines for word in line.words)
        rows = [[Cell() for _ in range(width)] for _ in lines]
        for row, line in zip(rows, lines, strict=True):
            for column, printed in cells_of(line, rotation):
                cell, runs = row[column - 1], [run_of(words, marked) for words in printed]
                least = min(word.confidence for words in printed for word in words)
                cell.text = joined([cell.text, *runs], self._hyphens)
                cell.confidence = min(cell.confidence, least)
        earlier = self._earlier(region)
        if isinstance(earlier, Table) and len(earlier.rows[0]) == width:
            if earlier.pages[1] != self._number and _is_repeat(rows, earlier):
                _unlink_notes(rows.pop(0))
            rows[0][0].text[:0] = self._resume(region.role)
            earlier.rows += rows
            earlier.pages = earlier.pages[0], self._number
        else:
            pages, is_form = (self._number, self._number), region.role != "table"
            self._hold(Table(region.language, rows, pages, is_form), region.role)


def _is_repeat(rows: list[list[Cell]], table: Table) -> bool:
    """Whether the first of these is the table's row of headings, printed again."""
    first, headings = ([plain(cell.text) for cell in row] for row in (rows[0], table.rows[0]))
    return len(rows) > 1 and not table.is_form and first == headings


def _unlink_notes(dropped: list[Cell]) -> None:
    """A note is given by its mark, so one whose mark goes must stand by itself."""
    for part in (part for cell in dropped for part in cell.text):
        if isinstance(part, Mark):
            part.note.linked = False
