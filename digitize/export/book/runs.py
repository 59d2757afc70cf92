"""Printed lines as running text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from digitize.export.book import Inline, Raised, Run
from digitize.export.hyphens import Hyphens
from digitize.page import Word

#: What stands in the text for a word that holds a footnote's mark, by the word's `id`.
Marked = Mapping[int, Run]


def parts_of(word: Word) -> list[str | Raised]:
    groups = groupby(word.chars, lambda char: char.raised)
    texts = [(raised, "".join(char.text for char in chars)) for raised, chars in groups]
    return [Raised(text) if raised else text for raised, text in texts]


def is_bullet(marker: str) -> bool:
    """An item with no marker had one that was not read."""
    return len(marker) < 2 and not marker.isalnum()


def run_of(words: Sequence[Word], marked: Marked) -> Run:
    run: Run = []
    texts: list[str] = []
    for word in words:
        chars = word.chars
        if len(chars) == 1 and not chars[0].raised and id(word) not in marked:
            texts.append(chars[0].text)
        else:
            _extend(run, [" ".join([*texts, ""]), *(marked.get(id(word)) or parts_of(word))])
            texts = [""]
    _extend(run, [" ".join(texts)])
    return run


def joined(runs: Iterable[Run], hyphens: Hyphens) -> Run:
    whole: Run = []
    for run in runs:
        carry_on(whole, run, hyphens)
    return whole


def carry_on(run: Run, more: Run, hyphens: Hyphens, between: Sequence[Inline] = ()) -> None:
    """Add the next printed line. What comes `between` them never splits a word."""
    space = " " if run and more else ""
    if space and isinstance(run[-1], str) and isinstance(more[0], str):
        start, gap, last = run[-1].rpartition(" ")
        first, after, rest = more[0].partition(" ")
        last, space = hyphens.join(last, first)
        if not space:
            run[-1], more = start + gap + last + first + after, [rest, *more[1:]]
    _extend(run, [space, *between, *more])


def without_opening(run: Run, length: int) -> Run:
    """Less its first so many characters, which are a mark or a number, and the space after."""
    rest = list(run)
    while rest and isinstance(first := rest[0], str | Raised):
        text = first if isinstance(first, str) else first.text
        if kept := text[length:].lstrip():
            rest[0] = kept if isinstance(first, str) else Raised(kept)
            break
        length = max(length - len(text), 0)
        del rest[0]
    return rest


def _extend(run: Run, parts: Iterable[Inline]) -> None:
    for part in parts:
        if run and isinstance(part, str) and isinstance(run[-1], str):
            run[-1] += part
        elif part != "":
            run.append(part)
