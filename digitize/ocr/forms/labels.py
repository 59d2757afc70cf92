"""Pair each blank with the print that names it. Sizes are in cores, on the straightened sheet."""

from collections.abc import Iterable
from functools import cache

from digitize.ocr.forms.blanks import Blank
from digitize.ocr.forms.entries import Entry, Item, Phrase, are_level, is_worded

#: A label lies no further than this to the left of its blank.
FURTHEST_LEFT = 32.0
#: Or no further than this above it.
FURTHEST_ABOVE = 3.0
#: A caption, or the next box of a column, is no further than this below.
FURTHEST_BELOW = 1.8
#: The middle of a label's line is no further than this from its blank's level.
OFF_LEVEL = 1.6
#: Edges within this of each other are in line.
IN_LINE = 2.0
#: The lines of one label are no further apart than this.
LEADING = 1.2
#: A tick box's name is no further from it than this.
NAME_GAP = 3.5
#: Blanks with no more than this between them are parts of one, such as a date.
PART_GAP = 2.5


class Pairing:
    """Each kind of evidence is tried for every blank before a weaker one is for any."""

    def __init__(self, blanks: list[Blank], phrases: list[Phrase], core: float) -> None:
        self._core, self._items = core, list[Item]([*blanks, *phrases])
        self.free, self._beside = list(phrases), cache(self._neighbour)
        self._entries = {
            blank: Entry([], [blank]) for blank in sorted(blanks, key=lambda b: b.box.left)
        }
        self._name_ticks([blank for blank in self._entries if blank.kind == "tick"])
        for blank in list(self._entries):
            self._look_left(blank)
        self._look_above_or_below()
        for entry in sorted(self._unlabelled(), key=lambda entry: entry.value[0].middle):
            self._look_back(entry)
        for entry in self.entries:
            self._wrap(entry)

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(self._entries.values()))

    def _unlabelled(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.label]

    def _take(self, phrases: Iterable[Phrase]) -> list[Phrase]:
        taken = list(phrases)
        self.free = [phrase for phrase in self.free if phrase not in taken]
        return taken

    def _neighbour(self, item: Item, side: int) -> tuple[Item | None, float]:
        """Its neighbour on the left (-1) or the right (1), and the gap."""
        gaps = {
            other: max(other.box.left - item.box.right, item.box.left - other.box.right)
            / self._core
            for other in self._items
            if side * (other.box.left - item.box.left) > 0 and are_level(item, other)
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return (nearest, gaps[nearest]) if nearest else (None, FURTHEST_LEFT)

    def _name_ticks(self, ticks: list[Blank]) -> None:
        """A row's names all follow their boxes, or all lead them: whichever are nearer."""

        def gap(tick: Blank, side: int) -> float:
            other, apart = self._beside(tick, side)
            return min(apart, NAME_GAP) if is_worded(other) else NAME_GAP

        for tick in ticks:
            row = [other for other in ticks if are_level(tick, other)]
            side = min((1, -1), key=lambda side: sum(gap(other, side) for other in row))
            name = self._beside(tick, side)[0]
            if gap(tick, side) < NAME_GAP and isinstance(name, Phrase) and name in self.free:
                self._take([name])
                self._entries[tick].value = [tick, name] if side > 0 else [name, tick]

    def _owner(self, item: Item | None) -> Entry | None:
        return next((entry for entry in self._entries.values() if item in entry.value), None)

    def _join(self, entry: Entry, later: Entry) -> None:
        entry.value += later.value
        self._entries = {b: entry if own is later else own for b, own in self._entries.items()}

    def _look_left(self, blank: Blank) -> None:
        entry, marks = self._entries[blank], list[Phrase]()
        other, gap = self._beside(entry.value[0], -1)
        while isinstance(other, Phrase) and other in self.free and not is_worded(other):
            marks.insert(0, other)
            other, gap = self._beside(other, -1)
        if other is None:
            other, gap = self._off_level(marks[0] if marks else entry.value[0])
        if isinstance(other, Phrase) and other in self.free:
            if gap < FURTHEST_LEFT:
                entry.label, entry.beside = self._take([other, *marks]), True
        elif (before := self._owner(other)) and _is_choice(before) == _is_choice(entry):
            goes_on = gap < PART_GAP or (_is_choice(entry) and not self._over(entry, -1))
            if goes_on:
                before.value += self._take(marks)
                self._join(before, entry)

    def _off_level(self, item: Item) -> tuple[Item | None, float]:
        """A label of two lines has one a little above its blank's level, and one below."""
        near = (
            phrase
            for phrase in self.free
            if phrase.box.right < item.box.left
            and abs(phrase.middle - item.middle) < OFF_LEVEL * self._core
            and is_worded(phrase)
        )
        if phrase := max(near, key=lambda phrase: phrase.box.right, default=None):
            return phrase, (item.box.left - phrase.box.right) / self._core
        return None, FURTHEST_LEFT

    def _over(self, entry: Entry, side: int) -> tuple[Phrase, float] | None:
        """The free phrase just above (-1) or below (1) its start, and the gap."""
        first, core = entry.value[0].box, self._core
        gaps = {
            other: max(other.box.top - first.bottom, first.top - other.box.bottom) / core
            for other in self._items
            if side * (other.middle - entry.value[0].middle) > core
            and other.box.left < first.right + IN_LINE * core * _is_choice(entry)
            and first.left < other.box.right
        }
        other = min(gaps, key=gaps.__getitem__, default=None)
        if not isinstance(other, Phrase) or other not in self.free or not is_worded(other):
            return None
        starts = other.box.left > first.left - 2 * IN_LINE * core
        near = gaps[other] < (FURTHEST_ABOVE if side < 0 else FURTHEST_BELOW)
        return (other, gaps[other]) if starts and near else None

    def _look_above_or_below(self) -> None:
        """Between two blanks, a caption goes with the nearer."""
        offers = [
            (found[1], side, found[0], entry)
            for entry in self._unlabelled()
            for side in ((-1,) if _is_choice(entry) else (-1, 1))
            if (found := self._over(entry, side))
        ]
        for _, _, phrase, entry in sorted(offers, key=lambda offer: offer[:2]):
            lone = _is_choice(entry) and len(entry.value) <= 2 and not self._under(entry)
            if not entry.label and phrase in self.free and not lone:
                entry.label = self._take([phrase])

    def _under(self, entry: Entry) -> bool:
        """Whether another tick box stands close under its first."""
        box = entry.blanks[0].box
        return any(
            blank.kind == "tick"
            and abs(blank.box.left - box.left) < self._core
            and 0 < blank.box.top - box.bottom < FURTHEST_BELOW * self._core
            for blank in self._entries
        )

    def _look_back(self, entry: Entry) -> None:
        """A blank that begins a line goes on from whatever ends the line above."""
        first = entry.value[0]
        above = [
            item
            for item in self._items
            if first.middle - item.middle > self._core
            and first.box.top - item.box.bottom < (FURTHEST_ABOVE + 1) * self._core
            and item.box.right > first.box.left
        ]
        if not above or self._beside(first, -1)[1] < PART_GAP:
            return
        lowest = max(above, key=lambda item: item.middle)
        last = max((item for item in above if are_level(item, lowest)), key=lambda i: i.box.right)
        if before := self._owner(last):
            alike = before.kind == entry.kind != "tick"
            if alike or (_is_choice(entry) and before.label and self._is_column(before, entry)):
                self._join(before, entry)
        elif isinstance(last, Phrase) and last in self.free and is_worded(last):
            follows_blank = self._owner(self._beside(last, -1)[0])
            if follows_blank and not _is_choice(entry):
                entry.label = self._take([last])

    def _is_column(self, before: Entry, entry: Entry) -> bool:
        first = entry.value[0]
        return _is_choice(before) and any(
            abs(item.box.left - first.box.left) < self._core
            and first.box.top - item.box.bottom < FURTHEST_BELOW * self._core
            for item in before.value
        )

    def _wrap(self, entry: Entry) -> None:
        """A label beside its blank may have a second line, or a second language."""
        if not entry.beside:
            return
        own, core = entry.label[0].box, self._core
        others = [
            phrase
            for phrase in self.free
            if abs(phrase.box.left - own.left) < IN_LINE * core
            and max(phrase.box.top - own.bottom, own.top - phrase.box.bottom) < LEADING * core
            and phrase.box.right < entry.value[0].box.left
        ]
        lines = sorted([entry.label[0], *self._take(others)], key=lambda phrase: phrase.middle)
        entry.label = lines + entry.label[1:]


def _is_choice(entry: Entry) -> bool:
    return entry.kind == "tick"
