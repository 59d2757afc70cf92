"""Whether a hyphen at a line's end belongs to the word (माता-पिता), or only to the line."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from zlib import crc32

import numpy as np

from digitize import script
from digitize.ocr.recognize.alphabet import to_labels
from digitize.ocr.recognize.language import shipped_language

#: The share of lines that end inside a word, in a document that shows no sign of breaking any.
LEAST_BROKEN = 0.002

_LETTER = rf"(?:[{script.LETTERS}]|[^\W\d_])"
_FIRST_PART = re.compile(rf"({_LETTER}+)-$")
_SECOND_PART = re.compile(f"{_LETTER}+")
_RUNS_ON = re.compile(rf"(?:{_LETTER}|[\d)])[-–/]$")
_AT_LINE_END, _IN_LINE = (re.compile(rf"-(?<={_LETTER}-){then}") for then in ("\n", _LETTER))
_WORD = re.compile(f"{_LETTER}+(?:-{_LETTER}+)?")


class Hyphens:
    """Judges by how the document spells the word elsewhere, and failing that by the language."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._costs = cache(_costs)  # Each format asks again.

    def join(self, before: str, after: str) -> tuple[str, str]:
        """A line's last word as it runs on to the next line's first, and what stands between."""
        if self.breaks(before, after):
            return before[:-1], ""
        return before, "" if _RUNS_ON.search(before) else " "

    def breaks(self, before: str, after: str) -> bool:
        """Whether these are the halves of a word that is whole without the hyphen."""
        if not before.endswith("-"):
            return False
        ending, opening = _FIRST_PART.search(before), _SECOND_PART.match(after)
        if not ending or not opening:
            return False
        first, second = ending[1], opening[0]
        if script.has_letters(first) != script.has_letters(second):
            return False
        whole, compound = first + second, f"{first}-{second}"
        if (spelt_whole := self._has(whole)) != self._has(compound):
            return spelt_whole
        if first == second or (second[0].isupper() and not first.isupper()):
            return False
        as_whole, as_compound = self._costs(whole, compound)
        return as_whole - math.log(self._broken_share) < as_compound

    def _has(self, word: str) -> bool:
        place = bisect_left(self._words, key := crc32(word.encode()))
        return key in self._words[place : place + 1]

    @cached_property
    def _words(self) -> Sequence[int]:
        """Hashes, which take four bytes a word however long the book."""
        hashes = (crc32(word.encode()) for text in self._texts for word in _WORD.findall(text))
        return np.sort(np.fromiter(hashes, np.uint32)).data

    @cached_property
    def _broken_share(self) -> float:
        """Of its lines, those that end in a hyphen beyond what its compounds would explain."""
        lines = sum(text.count("\n") for text in self._texts) + 1
        spaces = sum(text.count(" ") for text in self._texts) + 1
        ending = sum(len(_AT_LINE_END.findall(text)) for text in self._texts)
        compounds = sum(len(_IN_LINE.findall(text)) for text in self._texts)
        # The hyphen that is being judged is no evidence about itself.
        return max((ending - 1) / lines - compounds / spaces, LEAST_BROKEN)


def _costs(*words: str) -> list[float]:
    """How unlikely each is, in nats. A blank before each keeps the last from predicting it."""
    model, lead = shipped_language(), "\0 "
    labels = [f"{lead}{to_labels(word)} " for word in words]
    costs = iter(model.costs(model.symbols("".join(labels))).tolist())
    return [sum(islice(costs, len(lead), len(word))) for word in labels]
