"""Put corrections into a page, whichever model read it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise

from rapidfuzz.distance import Levenshtein

from digitize import script
from digitize.page import Box, Char, Line, Page, Word
from digitize.store.corrections import Correction


def apply_corrections(page: Page, corrections: Iterable[Correction]) -> Page:
    for correction in corrections:
        if correction.page == page.number:
            page = _apply(page, correction)
    return page


def covered_words(page: Page, correction: Correction) -> list[Word]:
    """The words that lie where the corrected line did, following it word by word if it slants."""
    boxes = _boxes(page, correction)
    reaches = [Box.around(pair) for pair in pairwise(boxes)] or boxes

    def is_covered(box: Box) -> bool:
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        return any(r.left <= x <= r.right and r.top <= y <= r.bottom for r in reaches)

    return [word for word in page.words if is_covered(word.box)]


def _boxes(page: Page, correction: Correction) -> list[Box]:
    scales = [(page.width or 1) / correction.width, (page.height or 1) / correction.height] * 2
    return [
        Box(*(round(e * s) for e, s in zip(box, scales, strict=True))) for box in correction.boxes
    ]


def _apply(page: Page, correction: Correction) -> Page:
    old, lines = covered_words(page, correction), list(page.lines)
    if not old:  # This reading missed the line: it goes after the last one above it.
        old = [Word((Char("", 0, box, page.rotation),), 0) for box in _boxes(page, correction)]
        place = Box.around(word.box for word in old)
        above = (
            n
            for n, line in enumerate(lines, 1)
            if line.box.top < place.top and line.box.left < place.right
        )
        at = max(above, default=0)
        lines.insert(at, Line(tuple(old), lines[max(at - 1, 0)].region if lines else 1))
    standing_for: dict[int, list[Word]] = {id(word): [] for word in old}
    standing_for[id(old[0])] = _respelled(old, correction.text)
    lines = [
        replace(line, words=tuple(new for w in line.words for new in standing_for.get(id(w), [w])))
        for line in lines
    ]
    kept = tuple(line for line in lines if line.words)
    return replace(page, lines=kept, status="ok" if kept else "no_text")


def _respelled(old: list[Word], text: str) -> list[Word]:
    """The text as words, each akshara boxed where the one that it stands for was."""
    chars = [char for word in old for char in word.chars]
    typed = [
        (cell, script.clusters(word))
        for cell, part in enumerate(text.split("\t"), 1)
        for word in part.split()
    ]
    aksharas = [akshara for _, word in typed for akshara in word]
    sources = [
        min(
            edit.src_start
            + n * (edit.src_end - edit.src_start) // (edit.dest_end - edit.dest_start),
            len(chars) - 1,
        )
        for edit in Levenshtein.opcodes([char.text for char in chars], aksharas)
        for n in range(edit.dest_end - edit.dest_start)
    ]
    places = (
        (box, chars[source].angle)
        for source, same in groupby(sources)
        for box in _divide(chars[source], len(list(same)))
    )
    row = old[0].row
    return [
        Word(
            tuple(Char(akshara, 1.0, *next(places)) for akshara in word),
            1.0,
            row,
            row and cell,
            "person",
        )
        for cell, word in typed
    ]


def _divide(char: Char, count: int) -> list[Box]:
    """A box in equal parts, in the direction of reading."""
    turn, (left, top, right, bottom) = round(char.angle / 90) % 4, char.box
    start, end = (top, bottom) if turn % 2 else (left, right)
    spans = [
        (a, max(b, a + 1))
        for a, b in pairwise(start + (end - start) * n // count for n in range(count + 1))
    ]
    boxes = [Box(left, a, right, b) if turn % 2 else Box(a, top, b, bottom) for a, b in spans]
    return boxes[::-1] if turn in (1, 2) else boxes
