"""Text as search compares it: without case, diacritics, nuktas or Vedic accents."""

import re
import string
import unicodedata
from collections.abc import Collection
from functools import cache

from digitize import script

#: Stands for a character that is passed over, so that the others keep their places.
SKIP = "\0"
#: By their Unicode names, the marks that a plain spelling leaves out.
_UNTYPED = re.compile("COMBINING|NUKTA|VEDIC|STRESS SIGN|ACCENT")
#: The Vedic ways to write an anusvara.
_NASAL = re.compile("CANDRABINDU VIRAMA|SPACING CANDRABINDU|VEDIC SIGN .*ANUSVARA")
_ANUSVARA = unicodedata.lookup("DEVANAGARI SIGN ANUSVARA")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


@cache
def _folded(char: str) -> str:
    name, category = unicodedata.name(char, ""), unicodedata.category(char)
    if _NASAL.search(name):
        return _ANUSVARA
    if category == "Cf" or (category.startswith("M") and _UNTYPED.search(name)):
        return SKIP
    if char == ":":
        return script.VISARGA
    if "SUBSCRIPT" in name:
        return unicodedata.normalize("NFKD", char)[0]
    return unicodedata.normalize("NFD", char)[0].lower()[0] if char.isalpha() else char


def _foldable() -> re.Pattern[str]:
    """Most characters stay as they are, and a pattern passes over those faster than a table."""
    usual = string.printable + script.CONSONANTS + script.VOWELS + script.MATRAS + script.NASALS
    usual += script.DIGITS + script.VIRAMA + script.VISARGA + script.DANDA
    return re.compile(f"[^{re.escape(''.join(c for c in usual if _folded(c) == c))}]")


_FOLDABLE = _foldable()


def fold(text: str) -> str:
    """One character for each of the text's."""
    return _FOLDABLE.sub(lambda match: _folded(match[0]), text)


def squeeze(folded: str) -> str:
    """Without anything that a match may run across. The index is made of this."""
    return "".join(folded.split()).replace(SKIP, "").replace("-", "")


def readings(text: str, raised: Collection[int]) -> list[str]:
    """The text, and if it has raised characters, the same with those passed over."""
    level = text
    for digit in _SUPERSCRIPTS:
        level = level.replace(digit, SKIP)
    if raised:
        chars = list(level)
        for place in raised:
            chars[place : place + 1] = SKIP
        level = "".join(chars)
    return [text] if level == text else [text, level]
