"""Error rates against ground truth."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from digitize import script

_ONE_KIND = {ord(mark): group[0] for group in script.ALIKE_MARKS for mark in group}
_SPACED_FREELY = re.compile(rf"\s*([{script.DANDA}{script.DOUBLE_DANDA},;:!?()\[\]'\"=+.-])\s*")


def fold(text: str) -> str:
    """Remove the differences that typists of ground truth do not agree on."""
    text = script.colons_to_visargas(script.respell(text).translate(_ONE_KIND))
    text = _SPACED_FREELY.sub(r"\1", re.sub(r"(\s*\.){2,}", " ", text))
    return " ".join(re.sub("-+", "-", text).replace(script.DANDA * 2, script.DOUBLE_DANDA).split())


@dataclass
class Score:
    characters: int = 0
    character_errors: int = 0
    words: int = 0
    word_errors: int = 0
    #: How often each piece of the truth was read as each other piece.
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Score":
        score = cls()
        for truth, text in pairs:
            score.add(truth, text)
        return score

    def add(self, truth: str, text: str) -> None:
        truth, text = fold(truth), fold(text)
        edits = Levenshtein.editops(truth, text)
        self.characters += len(truth)
        self.character_errors += len(edits)
        self.words += len(script.words(truth))
        self.word_errors += Levenshtein.distance(script.words(truth), script.words(text))
        self.confusions.update(
            (truth[edit.src_start : edit.src_end], text[edit.dest_start : edit.dest_end])
            for edit in edits.as_opcodes()
            if edit.tag != "equal"
        )

    @property
    def cer(self) -> float:
        """In percent."""
        return 100 * self.character_errors / max(self.characters, 1)

    @property
    def wer(self) -> float:
        return 100 * self.word_errors / max(self.words, 1)
