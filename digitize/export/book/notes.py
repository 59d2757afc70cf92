"""A page's footnotes, and the marks in its text that lead to them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from digitize import script
from digitize.export.book import Mark, Note, Raised, Run
from digitize.export.book.placing import stands_high
from digitize.export.book.runs import joined, parts_of, run_of, without_opening
from digitize.export.hyphens import Hyphens
from digitize.export.passages import Passage
from digitize.export.xml import RAISED_DIGITS
from digitize.page import Line, Page, Word

_RAISED_DIGITS, _SIGNS = f"[{RAISED_DIGITS}]+", r"[*†‡]+"
_OPENING = re.compile(rf"[(\[]?({_RAISED_DIGITS}|\d{{1,3}}(?![.,]?\d)|{_SIGNS}|[§+×])[.)\]]*")
#: A mark that was not read as raised: a sign, a statute's `१[`, or else a number joined to a word.
_IN_WORD = re.compile(
    rf"({_RAISED_DIGITS}|{_SIGNS}|^\d{{1,2}}(?=\[))|(?<=[{script.LETTERS}])\d{{1,2}}(?!\d)"
    rf"|^\d{{1,2}}(?=[{script.LETTERS}]{{4}})"
)
#: What an exponent follows: a number, a variable or a unit.
_BASE = re.compile(r"(?:\d|\b[A-Za-z]{1,2}|^\d*(?:कि|से|सें|मि)?\.?मी\.?)$")


class _Candidate(NamedTuple):
    word: Word
    #: Its characters in the word's text.
    start: int
    end: int
    #: The region that it is in.
    region: int
    #: Whether it could be nothing but a mark.
    sure: bool

    @property
    def key(self) -> str:
        return _key(self.word.text[self.start : self.end])


class Footnotes:
    def __init__(self, page: Page, passages: Sequence[Passage], hyphens: Hyphens) -> None:
        #: By region. The first of one that `continues` is the rest of an earlier note.
        self.notes: dict[int, list[Note]] = {}
        self.marked: dict[int, Run] = {}
        feet = [(region, lines) for region, lines in passages if region.role == "footnote"]
        candidates = list(_candidates(passages, page.rotation)) if feet else []
        keys, count = {candidate.key for candidate in candidates if candidate.sure}, 0
        for region, lines in feet:
            for n, printed in enumerate(_split(lines, keys)):
                text, count = joined([run_of(words, {}) for words in printed], hyphens), count + 1
                mark = "" if region.continues and not n else _opening(printed[0][0])
                text = without_opening(text, len(mark))
                note = Note(f"{page.number}-{count}", mark, region.language, text)
                self.notes.setdefault(region.number, []).append(note)
        self._link(candidates)

    def _link(self, candidates: list[_Candidate]) -> None:
        """A mark leads to the next note that bears it, since each page of a spread has its own."""
        notes = [(region, note) for region, some in self.notes.items() for note in some]
        links: dict[int, list[tuple[_Candidate, Note]]] = {}
        for candidate in sorted(candidates, key=lambda candidate: not candidate.sure):
            key = candidate.key
            alike = [(region, note) for region, note in notes if key and _key(note.mark) == key]
            if alike:
                _, note = min(alike, key=lambda found: found[0] < candidate.region)
                if candidate.sure or not note.linked:
                    note.linked = True
                    links.setdefault(id(candidate.word), []).append((candidate, note))
        self.marked = {word: _with_marks(found) for word, found in links.items()}


def _key(mark: str) -> str:
    """The same for ², २ and (2)."""
    bare = unicodedata.normalize("NFKC", mark).strip("()[].,")
    return str(int(bare)) if bare.isdecimal() else bare


def _opening(word: Word) -> str:
    if isinstance(first := parts_of(word)[0], Raised):
        return first.text
    return found[0] if (found := _OPENING.match(word.text)) else ""


def _split(lines: Sequence[Line], keys: set[str]) -> list[list[list[Word]]]:
    """Notes that run on in one paragraph part where the next number has a mark in the text."""
    notes: list[list[list[Word]]] = [[]]
    last = _key(_opening(lines[0].words[0]))
    for line in lines:
        notes[-1].append([])
        for word in line.words:
            due = str(int(last) + 1) if last.isdecimal() else ""
            if due in keys and _key(_opening(word)) == due != "":
                notes.append([[]])
                last = due
            notes[-1][-1].append(word)
    return notes


def _candidates(passages: Sequence[Passage], rotation: int) -> Iterator[_Candidate]:
    for region, lines in passages:
        if region.role not in ("footnote", "header", "footer"):
            for line in lines:
                for word in line.words:
                    high = word.text.isdecimal() and stands_high(word, line, rotation)
                    spans = [(0, len(word.text), True)] if high else _spans(word)
                    for start, end, set_apart in spans:
                        sure = set_apart and not _BASE.search(word.text[:start])
                        yield _Candidate(word, start, end, region.number, sure)


def _spans(word: Word) -> Iterator[tuple[int, int, bool]]:
    """Where a mark may be, and whether it looks unlike the text. `¹,²` is two."""
    at = 0
    for part in parts_of(word) if len(word.chars) > 1 or word.chars[0].raised else [word.text]:
        if isinstance(part, Raised):
            for found in re.finditer("[^,]+", part.text):
                yield at + found.start(), at + found.end(), True
            at += len(part.text)
        else:
            for found in _IN_WORD.finditer(part):
                # Stars that stand alone show an omission as often as a note.
                alone = found[0] == word.text and found[0].startswith("*")
                yield at + found.start(), at + found.end(), bool(found[1]) and not alone
            at += len(part)


def _with_marks(links: list[tuple[_Candidate, Note]]) -> Run:
    word = links[0][0].word
    marks = {candidate.start: (candidate.end, note) for candidate, note in links}
    raised = [char.raised for char in word.chars for _ in char.text]
    text, at = word.text, 0
    run: Run = []
    while at < len(text):
        if at in marks:
            end, note = marks[at]
            run.append(Mark(text[at:end], note))
        else:
            changes = (n for n in range(at, len(text)) if n in marks or raised[n] != raised[at])
            end = next(changes, len(text))
            run.append(Raised(text[at:end]) if raised[at] else text[at:end])
        at = end
    return run
