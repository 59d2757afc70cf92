"""Which of a page's fonts map their glyphs to the right characters, by what the pixels say.

A wrong map is wrong in the same way each time that a glyph is used, and the recognizer is not.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from digitize import script
from digitize.ingest.text import TextWord
from digitize.page import Word

#: A word read with this confidence is evidence against a font.
SURE = 0.9
#: This share of a right font's characters is read as the file has them; of a legacy font's, few.
LEAST_AGREEMENT = 0.75
#: At most this share of its words is not well formed.
MOST_MALFORMED = 0.02
#: A broken map of Devanagari has most characters right, so its words are counted: at most this
#: many are surely read otherwise, for each that agrees.
MOST_DISPUTED = 0.05
#: And at most this many are read otherwise at all.
MOST_DIFFERING = 0.3
#: A font overrules the recognizer only when this many of its characters have agreed.
ENOUGH_EVIDENCE = 20
#: A character that is surely read as one and the same other thing in this many words is mismapped,
#: unless it is read as itself more often.
REPEATED = 2
#: What looks the same in print, so that pixels cannot speak against it.
_ALIKE = (*script.ALIKE_MARKS, f"li1|{script.DANDA}", "o0", f":{script.VISARGA}", ".·•")
_ONE_KIND = {letter: group[0] for group in _ALIKE for letter in group}
#: A page repeats its words and aksharas, so the answers for this many are kept.
_REMEMBERED = 4096
_is_devanagari = lru_cache(_REMEMBERED)(script.has_letters)


class Pair(NamedTuple):
    """What the file and the recognizer each have at one place."""

    given: Sequence[TextWord]
    read: Sequence[Word]


class _Piece(NamedTuple):
    """An akshara or a character of the file's, and what was read for it; both folded."""

    given: str
    read: str
    font: int
    raised: bool


@dataclass
class _Tally:
    characters: int = 0
    agreeing: int = 0
    words: int = 0
    malformed: int = 0
    #: Devanagari words, by whether they agree, and whether the reading is sure.
    verdicts: Counter[tuple[bool, bool]] = field(default_factory=Counter)
    confirmed: Counter[str] = field(default_factory=Counter)
    misread: Counter[tuple[str, str]] = field(default_factory=Counter)

    def is_right(self) -> bool:
        disputed = self.verdicts[False, True]
        differing = disputed + self.verdicts[False, False]
        same = self.verdicts.total() - differing
        return (
            self.agreeing >= LEAST_AGREEMENT * self.characters > 0
            and self.malformed <= MOST_MALFORMED * self.words
            and disputed <= MOST_DISPUTED * same
            and differing <= MOST_DIFFERING * same
            and not any(
                count >= max(REPEATED, self.confirmed[given] + 1)
                for (given, _), count in self.misread.items()
            )
        )


class Fonts:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._tallies: defaultdict[int, _Tally] = defaultdict(_Tally)
        for pair in pairs:
            self._count(pair)
        self._right = {font for font, tally in self._tallies.items() if tally.is_right()}

    def vouch_for(self, word: TextWord) -> bool:
        """Whether its fonts are right, and have been seen to be in its script."""
        return (
            all(glyph.font in self._right for glyph in word.glyphs)
            and _is_well_formed(word.text)
            and not any(map(_is_other_script, word.text))
            and (
                not _is_devanagari(word.text)
                or all(self._tallies[glyph.font].verdicts for glyph in word.glyphs)
            )
        )

    def overrule(self, pair: Pair) -> bool:
        """Whether the words of right fonts should stand, where the reading may differ."""
        sure = _is_sure(pair)
        for given, read, font, _ in _align(pair):
            tally = self._tallies[font]
            if given == read:
                continue
            # Maps break at conjuncts and ligatures, and a page may use a given one only once.
            rare = _is_devanagari(given) or (len(read) > 1 and read.isalpha())
            if tally.agreeing < ENOUGH_EVIDENCE or (sure and rare and not tally.confirmed[given]):
                return False
        return True

    def _count(self, pair: Pair) -> None:
        for word in pair.given:
            for font in {glyph.font for glyph in word.glyphs}:
                self._tallies[font].words += 1
            for font in _malformed(word):
                self._tallies[font].malformed += 1
        if not pair.read:
            return
        sure, pieces = _is_sure(pair), list(_align(pair))
        for given, read, font, _ in pieces:
            tally = self._tallies[font]
            if given.isascii() or not any(map(_is_other_script, given)):
                tally.characters += len(given)
            if given == read:
                tally.agreeing += len(given)
                tally.confirmed[given] += 1
        for given, read, font, raised in set(pieces):
            if sure and given != read and not raised and (given.isascii() or given[0].isalnum()):
                self._tallies[font].misread[given, read] += 1
        for font in {piece.font for piece in pieces if _is_devanagari(piece.given)}:
            agrees = all(
                given == read
                for given, read, *_ in pieces
                if _is_devanagari(given) or _is_devanagari(read)
            )
            self._tallies[font].verdicts[agrees, sure] += 1


def _is_sure(pair: Pair) -> bool:
    return bool(pair.read) and all(word.confidence >= SURE for word in pair.read)


def _align(pair: Pair) -> Iterator[_Piece]:
    given, fonts, raised = [], [], []
    for word in pair.given:
        at = 0
        for cluster in script.clusters(word.text):
            if folded := _fold(cluster):
                given.append(folded)
                fonts.append(word.glyphs[at].font)
                raised.append(word.glyphs[at].raised)
            at += len(cluster)
    read = [folded for word in pair.read for char in word.chars if (folded := _fold(char.text))]
    if "".join(given) == "".join(read):
        return map(_Piece, given, given, fonts, raised)
    matched = [""] * len(given)
    for block in Levenshtein.opcodes(given, read) if given else ():
        for step, piece in enumerate(read[block.dest_start : block.dest_end]):
            # What is extra joins the piece before.
            matched[max(0, min(block.src_start + step, block.src_end - 1))] += piece
    return map(_Piece, given, matched, fonts, raised)


@lru_cache(_REMEMBERED)
def _fold(cluster: str) -> str:
    """Without the accents, case and typography that the recognizer may not give."""
    plain = unicodedata.normalize("NFKD", script.respell(cluster)).casefold()
    if not _is_devanagari(plain):
        plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    return "".join(_ONE_KIND.get(letter, letter) for letter in plain)


def _malformed(word: TextWord) -> set[int]:
    """The fonts that give it a character which no text has, or a mark with nothing to bear it."""
    text = word.text
    if _is_well_formed(text):
        return set()
    strange = {glyph.font for glyph in word.glyphs if not _is_printable(glyph.text)}
    return strange or {glyph.font for glyph in word.glyphs if _is_devanagari(glyph.text)}


@lru_cache(_REMEMBERED)
def _is_well_formed(text: str) -> bool:
    return _is_printable(text) and (text.isascii() or script.is_well_formed(script.respell(text)))


def _is_printable(text: str) -> bool:
    return script.respell(text).isprintable() and "\ufffd" not in text


@lru_cache(_REMEMBERED)
def _is_other_script(letter: str) -> bool:
    known = ("LATIN", "DEVANAGARI", "MODIFIER", "MICRO", "FEMININE", "MASCULINE")
    return letter.isalpha() and not unicodedata.name(letter, "").startswith(known)
