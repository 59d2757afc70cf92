"""What a line's own text says about its place: how it opens, and how it ends."""

import re

from digitize import script

_DANDAS = script.DANDA + script.DOUBLE_DANDA
_CLOSERS = r"""\s'"’”)\]"""
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NUMBER = rf"\d{{1,4}}(?:\.\d{{1,2}})*(?: ?[{script.CONSONANTS[:10]}]|[A-Fa-f])?"
_LETTER = rf"(?:[{script.LETTERS}]{{1,2}}|[a-zA-Z]|[ivx]{{1,5}}|[IVX]{{1,5}})"
#: A letter before a stop is as often an initial or a title, unless it is among the first few.
_ITEM = (
    rf"[(\[]\s?(?:{_NUMBER}|{_LETTER})\s?[)\]]|{_NUMBER}\s?(?:[.)\]](?!\d))|{_LETTER}\)"
    rf"|(?:[{script.CONSONANTS[:5]}a-e]|[ivx]{{1,4}})\.\s|[•●▪■◆*–-]\s"
)

#: It opens with the number, letter or bullet of an item in a list.
opens_item = re.compile(rf"""['"‘“]?(?:{_ITEM})""").match
#: It opens with a footnote's mark.
opens_note = re.compile(rf"[(\[]?(?:\d{{1,3}}(?!\d)|[{_RAISED}*†‡§+×])").match
#: It ends a sentence, perhaps with a verse's number or a footnote's mark after it.
ends_sentence = re.compile(
    rf"(?:[{_DANDAS}][\d{_CLOSERS}]*|[.?!][{_CLOSERS}]*)[{_RAISED}*†]*$"
).search
#: It ends a line of verse.
ends_in_danda = re.compile(rf"[{_DANDAS}][\d\W]*$").search
#: It ends a stanza: with a double danda, or a number between dandas. A word, as इति, may follow.
ends_stanza = re.compile(
    rf"(?:{script.DOUBLE_DANDA}|[{script.LETTERS}]\s?{script.DANDA}\s?[{script.DANDA}\d])"
    r"[\d\W]*(?:\S{1,6}\W*)?$"
).search
#: It has some letters, and is not only numbers and signs.
has_words = re.compile(f"[{script.LETTERS}A-Za-z]{{2}}").search
#: It is digits, with no letters among them.
is_number = re.compile(rf"[^{script.LETTERS}A-Za-z\d]*\d[^{script.LETTERS}A-Za-z]*").fullmatch
#: It ends in a page's number, as an entry of an index does.
is_entry = re.compile(
    rf"[\W\d]*[{script.LETTERS}A-Za-z]{{3}}[^={_DANDAS}]*[\s.]\d[\d\W]*"
).fullmatch
#: A word is broken at its end.
ends_in_hyphen = re.compile(f"[{script.LETTERS}A-Za-z]-$").search
_letters = re.compile(f"[{script.LETTERS}A-Za-z]+").findall
_syllables = re.compile(
    f"[{script.VOWELS}]|[{script.CONSONANTS}]{script.NUKTA}?(?![{script.VIRAMA}{script.NUKTA}])"
).findall


def share_of_letters(text: str) -> float:
    return len("".join(_letters(text))) / (len(text) or 1)


def syllables(text: str) -> int:
    """As a metre counts them."""
    return len(_syllables(text))
