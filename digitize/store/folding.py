"""Text as search compares it: without case, diacritics, nuktas or Vedic accents."""

import re
import unicodedata
from collections.abc import Callable, Collection

from digitize import script

#: Stands for a character that is passed over, so that the others keep their places.
SKIP = "\0"
#: By their Unicode names, the marks that a plain spelling leaves out.
_UNTYPED = re.compile("COMBINING|NUKTA|VEDIC|STRESS SIGN|ACCENT")
#: The Vedic ways to write an anusvara.
_NASAL = re.compile("CANDRABINDU VIRAMA|SPACING CANDRABINDU|VEDIC SIGN .*ANUSVARA")
_ANUSVARA = unicodedata.lookup("DEVANAGARI SIGN ANUSVARA")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]")


class _Table(dict[int, str | None]):
    """For `str.translate`, filled as characters turn up."""

    def __init__(self, rule: Callable[[str], str | None]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str | None:
        self[code] = found = self._rule(chr(code))
        return found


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


_FOLD = _Table(_folded)
_SQUEEZE = _Table(lambda c: None if c.isspace() or _folded(c) in SKIP + "-" else _folded(c))


def fold(text: str) -> str:
    """One character for each of the text's."""
    return text.translate(_FOLD)


def squeeze(text: str) -> str:
    """Folded, and without anything that a match may run across. The index is made of this."""
    return text.translate(_SQUEEZE)


def readings(text: str, raised: Collection[int]) -> list[str]:
    """The text, and if it has raised characters, the same with those passed over."""
    level = _SUPERSCRIPT.sub(SKIP, text)
    if raised:
        chars = list(level)
        for place in raised:
            chars[place : place + 1] = SKIP
        level = "".join(chars)
    return [text] if level == text else [text, level]
