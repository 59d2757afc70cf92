"""A page as its reading and its edits make it. Nothing else decides what an edit does."""

from collections.abc import Iterable
from dataclasses import replace

from digitize.page import Box, Char, Line, Page, Region, Word
from digitize.store.blocks import (
    WORDLESS,
    DraftLine,
    Version,
    blocks_at,
    blocks_of,
    insert_line,
)
from digitize.store.covering import Span, area, cover, exactly, neighbours, parted, upright
from digitize.store.edits import Edit, Place, in_force
from digitize.store.respelling import respelled

#: What a word in a script that we do not read says.
UNREAD_WORD = "\N{REPLACEMENT CHARACTER}"


class Draft:
    def __init__(self, reading: Page, edits: Iterable[Edit] = ()) -> None:
        self.reading, self.edits, self.blocks = reading, list(edits), blocks_of(reading)
        self.counting, self.undone = in_force(self.edits)
        #: The ids of edits that find nothing in this reading to apply to.
        self.stray: set[str] = set()
        self._unread_before = self._unread_area()
        for edit in self.edits:
            self._apply(edit)

    @property
    def lines(self) -> list[DraftLine]:
        return [line for block in self.blocks for line in block.lines]

    def adding(self, edit: Edit) -> "Draft":
        """With one more edit. This draft is used up."""
        if edit.undoes or edit.id in self.undone:
            return Draft(self.reading, [*self.edits, edit])
        self.edits.append(edit)
        if not edit.held:
            self.counting.add(edit.id)
        self._apply(edit)
        return self

    def page(self) -> Page:
        lines, regions, reading = list[Line](), list[Region](), self.reading
        for block in self.blocks:
            kept = [line for line in block.lines if not line.removed]
            if kept or block.region.role in WORDLESS:
                number, box = len(regions) + 1, upright(block.box, -reading.rotation)
                regions.append(replace(block.region, number=number, box=box))
                lines += [Line(line.words, number) for line in kept]
        left = min(1.0, self._unread_area() / self._unread_before) if self._unread_before else 1.0
        return replace(
            reading,
            status="ok" if lines else "no_text" if reading.lines else reading.status,
            lines=tuple(lines),
            regions=tuple(regions),
            unread=reading.unread * left,
        )

    def under(self, edit: Edit) -> list[list[tuple[DraftLine, tuple[Word, ...]]]]:
        """For each place of an edit that is being made: the words there now, by their lines."""
        lines = self.lines
        return [
            [(lines[n], lines[n].words[start:end]) for n, start, end in self._seen(edit, place)]
            for place in self._places(edit)
        ]

    def pinned(self, edit: Edit) -> Edit:
        """With the words around it noted, which sets its bounds in every later reading."""
        if edit.kind != "text" or any(place.beside for place in edit.places):
            return edit
        places, size = [], (self.reading.width or 1, self.reading.height or 1)
        for given, place in zip(edit.places, self._places(edit), strict=True):
            near = neighbours(self.lines, place, self._seen(edit, place))
            turned = (upright(box, -self.reading.rotation) for box in near)
            beside = tuple(_scaled(box, size, (edit.width, edit.height)) for box in turned)
            places.append(replace(given, beside=beside))
        return replace(edit, places=tuple(places))

    def _seen(self, edit: Edit, place: Place) -> list[Span]:
        lines = self.lines
        spans = exactly(lines, place) or cover(lines, place, " ".join(edit.texts))
        if place.was == "":  # A box drawn for a missed line takes nothing from one that was read.
            return [s for s in spans if lines[s.run].removed or not lines[s.run].read]
        return spans

    def _places(self, edit: Edit) -> list[Place]:
        page = self.reading

        def here(boxes: Iterable[Box]) -> tuple[Box, ...]:
            sizes = (edit.width, edit.height), (page.width or 1, page.height or 1)
            return tuple(upright(_scaled(box, *sizes), page.rotation) for box in boxes)

        return [Place(here(place.boxes), place.was, here(place.beside)) for place in edit.places]

    def _apply(self, edit: Edit) -> None:
        if edit.id not in self.counting:
            if edit.kind == "text":
                self._note(edit)
        elif edit.kind == "text":
            self._retype(edit)
        elif edit.places:
            self._arrange(edit)

    def _note(self, edit: Edit) -> None:
        touched = {line for place in self.under(edit) for line, _ in place}
        noted = {li: [replace(li, versions=(*li.versions, Version(edit, None)))] for li in touched}
        self._swap(noted)

    def _arrange(self, edit: Edit) -> None:
        found = [blocks_at(self.blocks, Box.around(place.boxes)) for place in self._places(edit)]
        if not all(found) or (edit.kind == "order" and set(found[0]) & set(found[1])):
            self.stray.add(edit.id)
        elif edit.role:
            for block in found[0]:
                block.give_role(edit.role)
        elif edit.kind == "order":
            self.blocks = [block for block in self.blocks if block not in found[0]]
            at = self.blocks.index(found[1][0])
            self.blocks[at:at] = found[0]

    def _retype(self, edit: Edit) -> None:
        typed, old = " ".join(edit.texts), list[Word]()
        taken: dict[DraftLine, range] = {}
        places = self._places(edit)
        for place in places:
            if place.beside and not exactly(self.lines, place):
                self._swap({line: [parted(line, place)] for line in self.lines})
        lines = self.lines
        for place in places:
            spans = cover(lines, place, typed)
            for n, start, end in spans:
                had = taken.get(lines[n], range(start, start))
                taken[lines[n]] = span = range(min(start, had.start), max(end, had.stop))
                old += [lines[n].words[k] for k in span if k not in had]
            if not spans:
                old += self._blanks(upright(box, -self.reading.rotation) for box in place.boxes)
        if not taken:  # The reading missed the line.
            missed = DraftLine(tuple(old), self.reading.rotation)
            insert_line(self.blocks, missed)
            taken[missed] = range(len(old))
        self._swap(self._retyped(edit, taken, old))

    def _retyped(
        self, edit: Edit, taken: dict[DraftLine, range], old: list[Word]
    ) -> dict[DraftLine, list[DraftLine]]:
        """What each line becomes. The first takes the text, and the others keep what is left."""
        (first, span), *others = taken.items()
        before, after = first.words[: span.start], first.words[span.stop :]
        made = respelled(old, edit.texts)
        if before or (after and not edit.texts[0].startswith("\t")):
            shift = (old[0].column or 1) - 1
            made[0] = [replace(word, column=(word.column or 1) + shift) for word in made[0]]
        made[0][:0] = before
        last = max((word.column or 1 for word in made[-1]), default=1)
        made[-1] += [replace(word, column=max(last, word.column or 1)) for word in after]
        merged = {version.edit.id: version for line in taken for version in line.versions}
        past = sorted(merged.values(), key=lambda version: version.edit.when)
        read, lines = " ".join(line.read for line in taken if line.read), []
        cells = next(block for block in self.blocks if first in block.lines).has_cells
        for words in [words for words in made if words] or [self._blanks(w.box for w in old)]:
            row = (first.words[0].row or 1) if cells else None
            placed = tuple(replace(w, row=row, column=row and (w.column or 1)) for w in words)
            line = DraftLine(placed, first.rotation, read)
            lines.append(replace(line, versions=(*past, Version(edit, line.text))))
        rests = {li: li.words[: span.start] + li.words[span.stop :] for li, span in others}
        return {first: lines} | {
            line: [replace(line, words=rest)] if rest else [] for line, rest in rests.items()
        }

    def _swap(self, changes: dict[DraftLine, list[DraftLine]]) -> None:
        for block in self.blocks:
            lines = [new for line in block.lines for new in changes.get(line, [line])]
            if lines != block.lines:
                new = [line.box for line in lines if line not in block.lines]
                block.lines, block.box = lines, Box.around([block.box, *new])
                block.number_rows()

    def _blanks(self, boxes: Iterable[Box]) -> list[Word]:
        chars = (Char("", 1.0, box, self.reading.rotation) for box in boxes)
        return [Word((char,), 1.0, origin="person") for char in chars]

    def _unread_area(self) -> int:
        regions = [b.box for b in self.blocks if b.region.role == "unread" and not b.lines]
        words = [w.box for line in self.lines for w in line.words if UNREAD_WORD in w.text]
        return sum(map(area, regions + words))


def _scaled(box: Box, old: tuple[int, int], new: tuple[int, int]) -> Box:
    """On a page of another size, inside it, and at least a pixel each way."""
    left, top, right, bottom = (round(e * new[n % 2] / old[n % 2]) for n, e in enumerate(box))
    left, top = min(max(left, 0), new[0] - 1), min(max(top, 0), new[1] - 1)
    return Box(left, top, min(max(right, left + 1), new[0]), min(max(bottom, top + 1), new[1]))
