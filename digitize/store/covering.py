"""Find the words that an edit was made on, in the reading that it saw or in any other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Indel

from digitize.page import Box, Word
from digitize.store.edits import Place

#: A word lies on a box if their heights share this much of what they span together,
LEVEL = 1 / 3
#: and their widths this much of the narrower one.
ALONG = 0.5
#: A word is a neighbour's if they share this much of what they cover together.
NEIGHBOURS_SHARE = 0.2
#: Neighbours are remembered to this many of the line's heights beyond its ends,
REACH_ALONG = 3.0
#: and to this many above and below it.
REACH_ACROSS = 0.25


@dataclass(frozen=True, eq=False)
class Run:
    """A line's words, with their boxes turned as the print stands upright."""

    words: tuple[Word, ...]
    rotation: int

    @cached_property
    def boxes(self) -> tuple[Box, ...]:
        return tuple(upright(word.box, self.rotation) for word in self.words)

    @cached_property
    def box(self) -> Box:
        return Box.around(self.boxes)


R = TypeVar("R", bound=Run)


class Span(NamedTuple):
    """Words `start` to `end` of one of the runs."""

    run: int
    start: int
    end: int


def upright(box: Box, rotation: int) -> Box:
    """A box as it lies once the page is turned for reading. Negate `rotation` to turn it back."""
    for _ in range(rotation // 90 % 4):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def area(box: Box) -> int:
    return max(0, box.right - box.left) * max(0, box.bottom - box.top)


def common(a: Box, b: Box) -> Box:
    return Box(
        max(a.left, b.left), max(a.top, b.top), min(a.right, b.right), min(a.bottom, b.bottom)
    )


def likeness(a: Box, b: Box) -> float:
    """Their intersection over their union."""
    shared = area(common(a, b))
    return shared and shared / (area(a) + area(b) - shared)


def holds(box: Box, other: Box) -> bool:
    """Whether the other's middle is inside the box."""
    x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
    return box.left <= x <= box.right and box.top <= y <= box.bottom


def exactly(runs: Sequence[Run], place: Place) -> list[Span]:
    """The words that have just the place's boxes, if any do. The boxes are upright."""
    count = len(place.boxes)
    spans = [
        Span(n, start, start + count)
        for n, run in enumerate(runs)
        if place.boxes[0] in run.boxes
        for start in range(len(run.boxes))
        if run.boxes[start : start + count] == place.boxes
    ]
    # Two lines have the same boxes where one was removed and another drawn over it.
    return sorted(spans, key=lambda s: _letters(runs[s.run], s) != squeezed(place.was or ""))[:1]


def cover(runs: Sequence[Run], place: Place, typed: str) -> list[Span]:
    """The words that stand where the place's did, and none of its neighbours'."""
    spans = exactly(runs, place) or _overlaid(runs, place)
    for n in range(len(spans)):
        for step in (-1, 1):
            while wider := _widened(runs, spans, n, step, place, typed):
                spans = wider
    return spans


def neighbours(runs: Sequence[Run], place: Place, spans: list[Span]) -> tuple[Box, ...]:
    left, top, right, bottom = Box.around(place.boxes)
    height = max(box.bottom - box.top for box in place.boxes)
    along, across = round(REACH_ALONG * height), round(REACH_ACROSS * height)
    reach = Box(left - along, top - across, right + along, bottom + across)
    own = {(span.run, n) for span in spans for n in range(span.start, span.end)}
    next_door = {(span.run, n) for span in spans for n in (span.start - 1, span.end)}
    return tuple(
        box
        for r, run in enumerate(runs)
        if area(common(run.box, reach))
        for n, box in enumerate(run.boxes)
        if (r, n) not in own and ((r, n) in next_door or area(common(box, reach)))
    )


def parted(run: R, place: Place) -> R:
    """Cut apart any word in which this reading ran the place's word into the next one."""
    if not area(common(run.box, Box.around(place.boxes))):
        return run
    words: list[Word] = []
    for word, box in zip(run.words, run.boxes, strict=True):
        chars = [upright(char.box, run.rotation) for char in word.chars]
        own, others = (
            [max((_level(box, b) for b in boxes if holds(b, at)), default=0) for at in chars]
            for boxes in (place.boxes, place.beside)
        )
        shared = any(ours >= LEVEL and not theirs for ours, theirs in zip(own, others, strict=True))
        foreign = [shared and not a and b >= LEVEL for a, b in zip(own, others, strict=True)]
        pieces = groupby(zip(foreign, word.chars, strict=True), key=lambda pair: pair[0])
        words += [replace(word, chars=tuple(char for _, char in piece)) for _, piece in pieces]
    return run if len(words) == len(run.words) else replace(run, words=tuple(words))


def squeezed(*texts: str) -> str:
    return "".join("".join(texts).split())


def _overlaid(runs: Sequence[Run], place: Place) -> list[Span]:
    """Where lines overlap, each stretch of the place goes to the one that is most level with it."""
    whole = Box.around(place.boxes)
    claims: dict[int, list[tuple[float, int, int]]] = {}
    for r, run in enumerate(runs):
        for n, box in enumerate(run.boxes if area(common(run.box, whole)) else ()):
            if not _is_neighbours(box, place):
                for k, other in enumerate(place.boxes):
                    if _along(box, other) and (level := _level(box, other)) >= LEVEL:
                        claims.setdefault(k, []).append((level, r, n))
    won: dict[int, list[int]] = {}
    for _, rivals in sorted(claims.items()):
        for level, r, n in rivals:
            if not any(
                better > level and s != r and _along(runs[r].boxes[n], runs[s].boxes[m])
                for better, s, m in rivals
            ):
                won.setdefault(r, []).append(n)
    return [Span(r, min(numbers), max(numbers) + 1) for r, numbers in won.items()]


def _widened(
    runs: Sequence[Run], spans: list[Span], n: int, step: int, place: Place, typed: str
) -> list[Span] | None:
    """With one more word, if the person saw or typed it: a danda that only one reading found."""
    r, start, end = spans[n]
    added = start - 1 if step < 0 else end
    if not 0 <= added < len(runs[r].words) or _is_neighbours(runs[r].boxes[added], place):
        return None
    wider = [*spans[:n], Span(r, min(start, added), max(end, added + 1)), *spans[n + 1 :]]
    before, after = ("".join(_letters(runs[s.run], s) for s in some) for some in (spans, wider))
    targets = squeezed(typed), squeezed(place.was or "")
    closer = any(Indel.distance(after, t) < Indel.distance(before, t) for t in targets)
    return wider if closer else None


def _letters(run: Run, span: Span) -> str:
    return "".join(word.text for word in run.words[span.start : span.end])


def _is_neighbours(box: Box, place: Place) -> bool:
    def best(others: Iterable[Box]) -> float:
        return max((likeness(box, other) for other in others), default=0)

    return best(place.beside) > max(best(place.boxes), NEIGHBOURS_SHARE)


def _level(a: Box, b: Box) -> float:
    shared = min(a.bottom, b.bottom) - max(a.top, b.top)
    return shared / (max(a.bottom, b.bottom) - min(a.top, b.top) or 1)


def _along(a: Box, b: Box) -> bool:
    shared = min(a.right, b.right) - max(a.left, b.left)
    return shared > 0 and shared >= ALONG * min(a.right - a.left, b.right - b.left)
