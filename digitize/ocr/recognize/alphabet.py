"""The line network's labels, and how text is spelled in them."""

import re
import string
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from digitize import script

BLANK, SPACE = 0, 1
#: Each stands before a character that is printed small, and high or low. They are labels only.
RAISED, LOWERED = "\ue001", "\ue002"
#: A letter of a script that is not read.
FOREIGN = "\ufffd"
#: Each follows its Latin letter, in NFD's order.
DIACRITICS = "\u0304\u0323\u0307\u0303\u0301\u0300\u0302\u0308\u0327\u0325\u0306"
SYMBOLS = "§†‡~^©½¼¾√±£æœ•★"
#: The labels of a model trained today. Each model file has its own list, which starts alike.
LABELS = "\0" + script.DRAWN + RAISED + LOWERED + FOREIGN + DIACRITICS + SYMBOLS

SUPERSCRIPTS, SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
#: Arabic, and the other scripts of India.
FOREIGN_RUN = "[\u0600-\u06ff\u0980-\u0d7f]+"
_SMALL = {
    mark + digit: small
    for mark, smalls in ((RAISED, SUPERSCRIPTS), (LOWERED, SUBSCRIPTS))
    for digit, small in zip(string.digits, smalls, strict=True)
}
_SPELLED_OUT = str.maketrans({small: labels for labels, small in _SMALL.items()})
_ACCENTED = re.compile(f"[{script.ACCENTED}]")
_MODIFIERS = re.compile(f"[{RAISED}{LOWERED}{FOREIGN}{DIACRITICS}]")


class Character(NamedTuple):
    """An akshara, or a single other character, with its span of the labels."""

    text: str
    start: int
    end: int
    raised: bool = False


def to_labels(text: str) -> str:
    text = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFD", letter[0]), text)
    return script.to_visual(small_spelled_out(re.sub(FOREIGN_RUN, _as_foreign, text)))


def _as_foreign(run: re.Match[str]) -> str:
    return FOREIGN * max(1, sum(map(str.isalpha, run[0])))


def small_spelled_out(text: str) -> str:
    """Superscripts and subscripts as plain digits, each after its label."""
    return text.translate(_SPELLED_OUT)


def to_text(labels: str) -> str:
    return "".join([character[0] for character in characters(labels)])


def can_spell(text: str) -> bool:
    """Whether the network has every label, and the Devanagari is well formed."""
    devanagari = re.sub(f"[^{script.BLOCK} ]", ".", text)
    return set(to_labels(text)) <= set(LABELS[1:]) and script.is_readable(devanagari)


def characters(labels: str) -> Sequence[tuple[str, int, int, bool]]:
    """Any run of labels as well-formed NFC, each item with the fields of a `Character`."""
    if _MODIFIERS.search(labels):
        return _with_modifiers(labels)
    return [(text, start, end, False) for text, start, end in script.from_visual(labels)]


def _with_modifiers(labels: str) -> list[Character]:
    found: list[Character] = []
    small = ""
    for text, start, end in script.from_visual(labels):
        before = found[-1].text if found else " "
        if text in (RAISED, LOWERED):
            small = text
            continue
        if text in DIACRITICS:
            if before[0].isalpha() and not script.has_letters(before):
                marked = unicodedata.normalize("NFC", before + text)
                found[-1] = found[-1]._replace(text=marked, end=end)
        elif text == FOREIGN == before:
            found[-1] = found[-1]._replace(end=end)
        else:
            raised = small == RAISED and text != " "
            found.append(
                Character(_SMALL.get(small + text, text), start - bool(small), end, raised)
            )
        small = ""
    return found
