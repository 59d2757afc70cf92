"""Devanagari's letters, clusters and orderings. No other module holds a code point.

Text is stored in logical order. The line network reads left to right, so its labels are in
visual order: the short i before its cluster, reph after it, and vowels as drawn (आ is अ and ा).
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


RA, EYELASH_RA = "र", "ऱ"
VIRAMA, NUKTA, SHORT_I, VISARGA, AVAGRAHA = "्", "़", "ि", "ः", "ऽ"
DANDA, DOUBLE_DANDA, ABBREVIATION, OM = "।", "॥", "॰", "ॐ"
JOINER, NON_JOINER = "\u200d", "\u200c"
REPH = "\ue000"  # A label only: it never reaches the output.

CONSONANTS = "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह"
NUKTA_BEARERS = "कखगजडढफयनळ"
VOWELS = "अआइईउऊऋॠऌॡएऐओऔऑॲऍऎऒ"
MATRAS = "ािीुूृॄॢॣेैोौॅॉॆॊ"
NASALS = "ंँ"
SVARITA, ANUDATTA, DOUBLE_SVARITA, VEDIC_ANUSVARA = "\u0951", "\u0952", "\u1cda", "\ua8f3"
ACCENTS = SVARITA + ANUDATTA + DOUBLE_SVARITA
DIGITS = _span(0x966, 0x96F)
#: Even Sanskrit has these only now and then.
RARE_LETTERS = "ॠऌॡॢॣ" + VEDIC_ANUSVARA
#: The letters that older presses drew quite differently.
REDRAWN = "अआओऔझणशलखछ"
#: Letters with a full header line and a plain stem, by which a font is measured.
STEMMED = "मनपतगय"
#: What a form's box may hold, beside digits: the vowels and consonants as they are taught.
PRIMER = (*"अआइईउऊऋएऐओऔ", "अं", "अः", *CONSONANTS, "क्ष", "त्र", "ज्ञ")
PUNCTUATION = ".,;:!?'\"‘’“”()[]{}-–—/\\+=*×÷%&@#<>_°$₹"

#: Quotes and dashes that are typed, and printed, too loosely to tell apart.
ALIKE_MARKS = ("'‘’", '"“”', "-–—")

_DRAWN_AS = {
    "आ": "अा", "ओ": "अो", "औ": "अौ", "ऑ": "अॉ", "ॲ": "अॅ", "ऒ": "अॊ",
    "ऐ": "एे", "ऍ": "एॅ", "ऎ": "एॆ", "ऩ": "न" + NUKTA, "ऴ": "ळ" + NUKTA,
}  # fmt: skip
_TO_DRAWN = str.maketrans(_DRAWN_AS)
_FROM_DRAWN = {parts: whole for whole, parts in _DRAWN_AS.items()}
_BASE_VOWELS = "".join(vowel for vowel in VOWELS if vowel not in _DRAWN_AS)
_MARKS = MATRAS + NASALS + ACCENTS + VISARGA + NUKTA + VIRAMA

#: What text in visual order is made of.
DRAWN = (
    " " + CONSONANTS + EYELASH_RA + _BASE_VOWELS + _MARKS + REPH + AVAGRAHA + OM + VEDIC_ANUSVARA
    + DANDA + DOUBLE_DANDA + ABBREVIATION + DIGITS
    + string.digits + string.ascii_letters + PUNCTUATION
)  # fmt: skip

#: A regular expression's class for what words are made of, and for the whole Unicode block.
LETTERS = f"{DOUBLE_SVARITA}{VEDIC_ANUSVARA}\u0900-\u0963"
BLOCK = f"{DOUBLE_SVARITA}{VEDIC_ANUSVARA}\u0900-\u097f"
#: Likewise for Latin letters with diacritics.
ACCENTED = "\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff"

_CONSONANT = f"[{CONSONANTS}{EYELASH_RA}ऩऴ]{NUKTA}?"
_CLUSTER = f"(?:{_CONSONANT}{VIRAMA})*{_CONSONANT}"
_TAIL = f"[{NASALS}]?{VISARGA}?[{ACCENTS}]?"
_AKSHARA = re.compile(
    f"{_CLUSTER}(?:{VIRAMA}|[{MATRAS}]?{_TAIL})|(?:{RA}{VIRAMA})?[{VOWELS}]{_TAIL}|[^{_MARKS}]"
)
_SYLLABLE = re.compile(
    f"({RA}{VIRAMA}(?=[{CONSONANTS}ऋ]))?({_CLUSTER}|ऋ)({SHORT_I})?([{MATRAS}{VIRAMA}]?)"
)
_LOOSE_MARKS = _MARKS.replace(SHORT_I, "") + REPH
_DRAWN_AKSHARA = re.compile(
    f"({SHORT_I}*)({_CLUSTER}|[{_BASE_VOWELS}])([{_LOOSE_MARKS}]*)|[^{_MARKS}{REPH}]|{VISARGA}"
)
_TYPED_AS = str.maketrans({"|": DANDA, "·": ".", "…": "..."})
_UNSEEN = str.maketrans(dict.fromkeys(f"\u200b{JOINER}{NON_JOINER}\ufeff\u00ad"))


def without_joiners(text: str) -> str:
    """In NFC, with nothing that print does not show."""
    text = re.sub(f"{RA}{VIRAMA}{JOINER}(?=[यह])", EYELASH_RA + VIRAMA, text)
    return unicodedata.normalize("NFC", text.translate(_UNSEEN))


def respell(text: str) -> str:
    """Typed text in the one spelling that the recognizers give."""
    return without_joiners(text.translate(_TYPED_AS))


def tidy(text: str) -> str:
    """Respelled, on one line, with two dandas taken as the double one."""
    return " ".join(respell(text).replace(DANDA * 2, DOUBLE_DANDA).split())


def colons_to_visargas(text: str) -> str:
    """Take every colon that follows a letter as a visarga, which typists often mean by it."""
    return re.sub(f"(?<=[{LETTERS}]):", VISARGA, text)


def mend_visargas(text: str) -> str:
    """Take a colon as a visarga inside a word, and after the adverbs that end in one."""
    inside = f"(?<=[{LETTERS}]):(?=[{CONSONANTS}])"
    adverb = "(?:(?<=[तश])|(?<=पुन)|(?<=प्राय)|(?<=नम)|(?<= छ)):"
    return re.sub(f"{inside}|{adverb}", VISARGA, text)


def aksharas(text: str) -> list[str]:
    """Logical text as aksharas and single other characters, less any mark with no bearer."""
    return _AKSHARA.findall(text)


def clusters(text: str) -> list[str]:
    """Any text as aksharas and single other characters, with nothing left out."""
    return re.findall(f"{_AKSHARA.pattern}|.", text)


def spellings(letter: str) -> str:
    """A regular expression for a letter with or without a nukta, or for either of ः and :."""
    if letter in CONSONANTS:
        composed = unicodedata.normalize("NFC", letter + NUKTA)
        return f"{letter}{NUKTA}?" + f"|{composed}" * (len(composed) == 1)
    return f"[{VISARGA}:]" if letter == VISARGA else re.escape(letter)


def words(text: str) -> list[str]:
    """The runs of letters and digits."""
    return re.findall(f"[{LETTERS}{DIGITS[0]}-{BLOCK[-1]}A-Za-z{ACCENTED}0-9]+", text)


def is_well_formed(text: str) -> bool:
    return "".join(aksharas(text)) == text


def has_letters(text: str) -> bool:
    """Whether any of the text hangs from a header line."""
    return re.search(f"[{LETTERS}]", text) is not None


def to_visual(text: str) -> str:
    """Logical text as the line network's labels."""
    return in_writing_order(text).translate(_TO_DRAWN)


def in_writing_order(word: str) -> str:
    """As a pen makes it: the short i before its cluster, and reph after."""
    return _SYLLABLE.sub(_reordered, word)


def _reordered(syllable: re.Match[str]) -> str:
    reph, cluster, short_i, matra = syllable.groups("")
    return short_i + cluster + matra + (REPH if reph else "")


def is_readable(text: str) -> bool:
    """Whether it is plain Devanagari and English that survives the visual order."""
    labels = to_visual(text)
    return set(labels) <= set(DRAWN) and to_logical(labels) == text


def from_visual(labels: str) -> Iterator[tuple[str, int, int]]:
    """Any run of labels as well-formed NFC aksharas, each with its span of the labels."""
    for match in _DRAWN_AKSHARA.finditer(labels):
        yield _assemble(match[0]), match.start(), match.end()


def to_logical(labels: str) -> str:
    return "".join(akshara for akshara, _, _ in from_visual(labels))


@lru_cache(maxsize=8192)
def _assemble(labels: str) -> str:
    match = _DRAWN_AKSHARA.match(labels)
    if not match or not match[2]:
        return labels.replace(VISARGA, ":")
    short_i, base, marks = match.groups()

    def first(kind: str) -> str:
        return next((mark for mark in marks if mark in kind), "")

    matra, nasal, reph = short_i[:1] or first(MATRAS), first(NASALS), first(REPH)
    if base in _BASE_VOWELS:
        if reph and base == "इ":  # ई is drawn as इ under a reph.
            base = "ई"
        body = (RA + VIRAMA if reph and base == "ऋ" else "") + _FROM_DRAWN.get(base + matra, base)
    else:
        nukta = "" if base[-1] in NUKTA + EYELASH_RA else first(NUKTA)
        body = (RA + VIRAMA if reph else "") + base + nukta + matra
        if VIRAMA in marks and not matra:
            return unicodedata.normalize("NFC", body + VIRAMA)
    return unicodedata.normalize("NFC", body + nasal + first(VISARGA) + first(ACCENTS))


class Zones(NamedTuple):
    """One piece of an akshara between two cuts, by what stands in each of its three zones."""

    upper: str
    middle: str
    lower: str


STEM = "ा"
_UPPER_PART = {"ा": "", "ी": "ी", "ो": "े", "ौ": "ै", "ॉ": "ॅ"}
_WITH_STEM = {part: matra for matra, part in _UPPER_PART.items()}
_BELOW = "ुूृॄ" + VIRAMA + NUKTA
#: These matras stand beside or within their consonant, not under it.
_LIGATURES = ("रु", "रू", "हृ")


def to_zones(akshara: str) -> list[Zones]:
    """An akshara's pieces from left to right: ि's stem, the body, a stem, a visarga."""
    drawn = to_visual(akshara.replace("ई", "इ" + REPH))
    match = _DRAWN_AKSHARA.fullmatch(drawn)
    if not match or not match[2]:
        return [Zones("", akshara, "")]
    short_i, body, marks = match.groups()
    if body.endswith(NUKTA):
        body, marks = body[:-1], NUKTA + marks
    if (body + marks[:1]).endswith(_LIGATURES):
        body, marks = body + marks[0], marks[1:]
    stems = [mark for mark in marks if mark in _UPPER_PART]
    lower = "".join(mark for mark in marks if mark in _BELOW)
    upper = "".join(_UPPER_PART.get(m, m) for m in marks if m not in _BELOW + VISARGA)
    return [
        *[Zones(SHORT_I, STEM, "")] * bool(short_i),
        Zones("" if stems else upper, body, lower),
        *[Zones(upper, STEM, "")] * bool(stems),
        *[Zones("", VISARGA, "")] * (VISARGA in marks),
    ]


def from_zones(zones: Zones) -> str:
    """One piece as labels in visual order."""
    upper, middle, lower = zones
    if middle != STEM:
        bears_marks = middle[0] in CONSONANTS + VOWELS + EYELASH_RA
        return middle + (lower + upper.replace(SHORT_I, "").replace("ी", "")) * bears_marks
    if upper == SHORT_I:
        return SHORT_I
    part = upper[:1] if upper[:1] in _WITH_STEM else ""
    return _WITH_STEM[part] + upper[len(part) :]
