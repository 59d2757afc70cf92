"""Typed text as words, each akshara boxed where the one that it stands for was."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from rapidfuzz.distance import Levenshtein

from digitize import script
from digitize.page import Box, Char, Word


def respelled(old: Sequence[Word], texts: Sequence[str]) -> list[list[Word]]:
    """The words of each text. A word's `column` counts the tabs before it, from 1."""
    chars = [char for word in old for char in word.chars]
    typed = [
        (line, cell, script.clusters(word))
        for line, text in enumerate(texts)
        for cell, part in enumerate(text.split("\t"), 1)
        for word in part.split()
    ]
    aksharas = [akshara for _, _, word in typed for akshara in word]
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
        replace(chars[source], box=box)
        for source, same in groupby(sources)
        for box in _divide(chars[source], len(list(same)))
    )
    lines: list[list[Word]] = [[] for _ in texts]
    for line, cell, word in typed:
        spelt = tuple(_typed_over(next(places), akshara) for akshara in word)
        lines[line].append(Word(spelt, 1.0, None, cell, "person"))
    return lines


def _typed_over(char: Char, text: str) -> Char:
    superscript = unicodedata.decomposition(text[0]).startswith("<super>")
    raised = superscript or (char.raised and text == char.text)
    return Char(text, 1.0, char.box, char.angle, raised)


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
