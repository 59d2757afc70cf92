"""Error rates against ground truth."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise

from rapidfuzz.distance import Levenshtein

from digitize import script

_ONE_KIND = {ord(mark): group[0] for group in script.ALIKE_MARKS for mark in group}
_SPACED_FREELY = re.compile(rf"\s*([{script.DANDA}{script.DOUBLE_DANDA},;:!?()\[\]'\"=+.-])\s*")
#: Told to expect few, RapidFuzz aligns a whole book in a fraction of the time, with the same count.
_FEW_ERRORS = 100


def fold(text: str, strict: bool = False) -> str:
    """Remove the differences that typists of ground truth do not agree on.

    With `strict`, only those that print does not show: normalization, joiners and line breaks.
    """
    if strict:
        return " ".join(script.without_joiners(text).split())
    text = script.colons_to_visargas(script.respell(text).translate(_ONE_KIND))
    text = _SPACED_FREELY.sub(r"\1", re.sub(r"(\s*\.){2,}", " ", text))
    return " ".join(re.sub("-+", "-", text).replace(script.DANDA * 2, script.DOUBLE_DANDA).split())


def judge_words(words: list[str], truth: str) -> list[bool | None]:
    """Whether each word's letters and digits are the truth's. None for a word that has none."""
    parts = [script.words(fold(word)) for word in words]
    edits = Levenshtein.editops([*chain(*parts)], script.words(fold(truth)))
    right = {
        n for block in edits.as_matching_blocks() for n in range(block.a, block.a + block.size)
    }
    bounds = pairwise(accumulate(map(len, parts), initial=0))
    return [right >= set(range(start, end)) if end > start else None for start, end in bounds]


@dataclass
class Score:
    strict: bool = False
    characters: int = 0
    character_errors: int = 0
    words: int = 0
    word_errors: int = 0
    #: How often each piece of the truth was read as each other piece.
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], strict: bool = False) -> "Score":
        score = cls(strict)
        for truth, text in pairs:
            score.add(truth, text)
        return score

    def add(self, truth: str, text: str) -> None:
        truth, text = fold(truth, self.strict), fold(text, self.strict)
        edits = Levenshtein.editops(truth, text, score_hint=_FEW_ERRORS)
        self.characters += len(truth)
        self.character_errors += len(edits)
        words = script.words(truth)
        self.words += len(words)
        self.word_errors += Levenshtein.distance(words, script.words(text), score_hint=_FEW_ERRORS)
        self.confusions.update(
            (truth[edit.src_start : edit.src_end], text[edit.dest_start : edit.dest_end])
            for edit in edits.as_opcodes()
            if edit.tag != "equal"
        )

    @property
    def colon_errors(self) -> int:
        """Colons read as visargas, and visargas as colons. Only a strict score has any."""
        pairs = (":", script.VISARGA), (script.VISARGA, ":")
        return sum(self.confusions[pair] for pair in pairs)

    @property
    def cer(self) -> float:
        """In percent."""
        return 100 * self.character_errors / max(self.characters, 1)

    @property
    def wer(self) -> float:
        return 100 * self.word_errors / max(self.words, 1)
