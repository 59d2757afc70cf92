"""Notes beyond the margins of justified text, which may be set as close to it as a word is."""

from collections.abc import Callable
from itertools import pairwise

from digitize.ocr.layout.columns import Column, is_tag
from digitize.ocr.layout.measures import FLUSH, INDENT, MOST, PROSE_WIDTH, SEVERAL, SMALLER, alike
from digitize.ocr.layout.passages import Area
from digitize.ocr.layout.phrases import Phrase, middle_of
from digitize.ocr.recognize.readings import ReadWord


def cut_margins(phrases: list[Phrase], core: float) -> tuple[list[Phrase], list[Column]]:
    """The text, and the notes on either side of it."""
    notes = []
    for outwards in (-1, 1):
        long = _long_lines(phrases, core)
        edge = _margin(long, outwards, core)
        if edge is None:
            continue
        within, beyond = _cut(phrases, edge, outwards, core)
        astride = sum(_outer(outwards)(phrase) > edge + INDENT * core for phrase in within)
        if (
            beyond
            and astride < SEVERAL
            and _are_notes(Column(beyond), Column(within), long, outwards)
        ):
            phrases = within
            notes.append(Column(beyond))
    return phrases, notes


def _long_lines(phrases: list[Phrase], core: float) -> list[Phrase]:
    """Those of a page in one column that nearly fill it."""
    wide = [p for p in phrases if p.words and p.right - p.left > 2 * PROSE_WIDTH * core]
    usual = middle_of(phrase.right - phrase.left for phrase in wide)
    return [phrase for phrase in wide if alike(phrase.right - phrase.left, usual)]


def _outer(outwards: int) -> Callable[[Phrase | ReadWord], float]:
    """A thing's edge on one side, counted outwards."""
    return (lambda thing: thing.right) if outwards > 0 else (lambda thing: -thing.left)


def _margin(long: list[Phrase], outwards: int, core: float) -> float | None:
    """The outermost edge that a fair share of the long lines stop at, or have a wide space at."""
    outer, inner = _outer(outwards), _outer(-outwards)
    ends = [outer(phrase) for phrase in long]
    for phrase in long:
        for a, b in pairwise(phrase.words[::-outwards][: SEVERAL + 1]):
            if -inner(a) - outer(b) > INDENT * core:
                ends.append(outer(b) + outwards * phrase.shift)
    ends.sort(reverse=True)
    count = max(SEVERAL + 1, len(long) // (2 * SEVERAL))
    pairs = zip(ends, ends[count - 1 :], strict=False)
    return next((a for a, b in pairs if a - b < FLUSH * core), None)


def _cut(
    phrases: list[Phrase], edge: float, outwards: int, core: float
) -> tuple[list[Phrase], list[Phrase]]:
    within, beyond = [], []
    outer, inner = _outer(outwards), _outer(-outwards)
    for phrase in phrases:
        if phrase.held or outer(phrase) < edge + INDENT * core:
            within.append(phrase)
            continue
        start = edge - outwards * phrase.shift - FLUSH * core
        out = [word for word in phrase.words if -inner(word) > start]
        rest = [word for word in phrase.words if -inner(word) <= start]
        if not rest:
            beyond.append(phrase)
        elif out and max(map(outer, rest)) < start + 2 * FLUSH * core:
            beyond.append(phrase.part(out))
            within.append(phrase.part(rest))
        else:
            within.append(phrase)
    return within, beyond


def _are_notes(notes: Column, text: Column, long: list[Phrase], outwards: int) -> bool:
    if notes.is_tags or notes.area.width > Area.around(long).width / SEVERAL:
        return False
    lines = {phrase.line for phrase in text.phrases}
    free = [phrase for phrase in notes.phrases if phrase.line not in lines]
    if outwards > 0:
        # Nothing of a justified line's own stands beyond its end, as a speaker may before it.
        edge, numbers = middle_of(phrase.right for phrase in long), {p.line for p in long}
        ends = [phrase.right for phrase in text.phrases if phrase.line in numbers]
        if sum(abs(end - edge) < INDENT * text.core for end in ends) > MOST * len(long):
            return True
    if len(free) < len(notes.phrases) / 2 or all(is_tag(phrase.text) for phrase in free):
        return False
    apart = Column(free)
    left, right = (apart, text)[::-outwards]
    return apart.core < SMALLER * text.core or left.level_share(right) <= MOST
