"""The parts of a field as they lie on the sheet: phrases of print, and blanks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from digitize import script
from digitize.ocr.forms.blanks import Blank, Kind
from digitize.page import Box, Word
from digitize.page.fields import NUMBERING

#: A gap of more cores than this parts two phrases.
PHRASE_GAP = 1.5
#: A prompt ends so. A colon that is set close is often read as a visarga.
PROMPT_ENDS = (":", "?", script.VISARGA)


@dataclass(eq=False)
class Phrase:
    words: list[Word]
    box: Box

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def prompts(self) -> bool:
        return self.text.endswith(PROMPT_ENDS)

    @property
    def middle(self) -> float:
        return (self.box.top + self.box.bottom) / 2


Item = Blank | Phrase


@dataclass(eq=False)
class Entry:
    """A field as it lies on the sheet. Its value is blanks, and the print between them."""

    label: list[Phrase] = field(default_factory=list)
    value: list[Item] = field(default_factory=list)
    #: The label is to the left of the blank, as no heading is to a rule or a frame.
    beside: bool = False

    @property
    def blanks(self) -> list[Blank]:
        return [item for item in self.value if isinstance(item, Blank)]

    @property
    def kind(self) -> Kind:
        return self.blanks[0].kind


def phrases_of(
    lines: Iterable[Iterable[tuple[Word, Box]]], blanks: list[Blank], core: float
) -> list[Phrase]:
    phrases: list[Phrase] = []
    for line in lines:
        last = None
        for word, box in line:
            piece = Phrase([word], box)
            if last and _goes_on(last, piece, blanks, core):
                last.words.append(word)
                last.box = Box.around([last.box, box])
            else:
                phrases.append(last := piece)
    return phrases


def _goes_on(phrase: Phrase, word: Phrase, blanks: list[Blank], core: float) -> bool:
    start, end = phrase.box.right, word.box.left
    if not are_level(phrase, word) or phrase.prompts:
        return False
    if any(start < (b.box.left + b.box.right) / 2 < end and are_level(b, word) for b in blanks):
        return False
    return end - start < PHRASE_GAP * core or bool(re.fullmatch(NUMBERING, phrase.text))


def are_level(a: Item, b: Item) -> bool:
    overlap = min(a.box.bottom, b.box.bottom) - max(a.box.top, b.box.top)
    return overlap > min(a.box.bottom - a.box.top, b.box.bottom - b.box.top) / 3


def is_worded(item: Item | None) -> bool:
    return isinstance(item, Phrase) and bool(script.words(item.text.strip(script.VISARGA)))
