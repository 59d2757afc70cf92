"""Find a word however it was typed, across a hyphen at a line's end, and perhaps misread."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from digitize import script
from digitize.errors import DigitizeError
from digitize.store.catalogue import current
from digitize.store.folding import SKIP, fold, readings, squeeze

#: With --fuzzy, a word of at least so many characters may have so many wrong.
ALLOWED_ERRORS = ((8, 2), (3, 1))
#: Characters in what is searched for.
LONGEST = 500
#: The same with --fuzzy, whose pattern grows with the cube of the length.
LONGEST_FUZZY = 24
#: With all that is passed over, a match is at most this many times as long as what was typed.
STRETCH = 4
_BREAK = f"{SKIP}*(?:-{SKIP}*\n{SKIP}*)?"
_LAST_BREAK = re.compile(f"-{SKIP}*\n{SKIP}*$")
_ANY = rf"[^\s{SKIP}]{_BREAK}"
_SPACE = rf"\s[\s{SKIP}]*"

Span = tuple[int, int]


class Hit(NamedTuple):
    source: str
    page: int
    line: int
    replaced: bool
    #: The line in pieces: every second one is a match.
    parts: list[str]
    sha256: str


class Sought:
    """What was typed, as patterns over folded text."""

    def __init__(self, word: str, fuzzy: bool) -> None:
        letters = " ".join(fold(script.tidy(word)).replace(SKIP, "").split())
        limit = LONGEST_FUZZY if fuzzy else LONGEST
        if not 0 < len(letters) <= limit:
            raise DigitizeError(f"give from 1 to {limit} characters to search for")
        errors = next((n for length, n in ALLOWED_ERRORS if fuzzy and len(letters) >= length), 0)
        cuts = [len(letters) * n // (errors + 1) for n in range(errors + 2)]
        #: One more than the errors allowed, so any match has one of them as it was typed.
        self.parts = [letters[start:end] for start, end in pairwise(cuts)]
        self._exact = re.compile("|".join("".join(_pieces(part)) for part in self.parts))
        self._fuzzy = re.compile(_allowing(_pieces(letters), errors)) if errors else None
        self._errors, self._reach = errors, STRETCH * len(letters)
        #: An error spoils at most two of these.
        self._pairs = ["".join(pair) for pair in pairwise(squeeze(letters))]

    def spans(self, text: str, raised: list[int]) -> list[Span]:
        found = {span for reading in readings(text, raised) for span in self._in(fold(reading))}
        return sorted(found)

    def _in(self, folded: str) -> Iterator[Span]:
        done = 0
        for exact in self._exact.finditer(folded):
            matches = self._around(exact, done) if self._fuzzy else [exact]
            for match in matches:
                if match.start() < exact.end():
                    done = match.end()
                    yield match.start(), match.start() + len(_LAST_BREAK.sub("", match[0]))

    def _around(self, exact: re.Match[str], done: int) -> Iterable[re.Match[str]]:
        """The fuzzy pattern is slow, so it is tried only where enough pairs of letters are."""
        start, end = max(done, exact.start() - self._reach), exact.end() + self._reach
        near = squeeze(exact.string[start:end])
        if not self._fuzzy or sum(pair not in near for pair in self._pairs) > 2 * self._errors:
            return ()
        return self._fuzzy.finditer(exact.string, start, end)


def search(out: Path, word: str, fuzzy: bool = False) -> Iterator[Hit]:
    """In order of source and page, with the replaced documents last."""
    sought = Sought(word, fuzzy)
    with current(out) as catalogue:
        for number, source, sha256, page, replaced in _candidates(catalogue.db, sought.parts):
            # One at a time, so that a slow reader of the hits keeps no writer waiting.
            fetched = catalogue.db.execute("select text, raised from texts where id = ?", [number])
            for text, raised in fetched.fetchall():
                spans = sought.spans(text, json.loads(raised) if raised else [])
                for line, parts in _marked_lines(text, spans):
                    yield Hit(source, page, line, bool(replaced), parts, sha256)


def _candidates(db: Connection, parts: list[str]) -> list[tuple[int, str, str, int, int]]:
    """The pages that have all the trigrams of some part."""
    sql = """select p.id, source, sha256, page, replaced
        from pages p cross join documents d on d.id = document {} order by replaced, source, page"""
    squeezed = [squeeze(part) for part in parts]
    if not all(squeezed):
        return db.execute(sql.format("")).fetchall()
    either = " OR ".join(f"({found})" for part in squeezed if (found := _trigrams(db, part)))
    matching = "where p.id in (select rowid from trigrams where trigrams match ?)"
    return db.execute(sql.format(matching), [either]).fetchall() if either else []


def _trigrams(db: Connection, part: str) -> str:
    """As an FTS5 query. One or two characters are sought as every trigram that they begin."""
    terms, joint = {part[n : n + 3] for n in range(len(part) - 2)}, " AND "
    if not terms:
        sql = "select term from vocabulary where term >= ?1 and term <= ?1 || char(0x10ffff)"
        terms, joint = {term for (term,) in db.execute(sql, [part]).fetchall()}, " OR "
    return joint.join('"' + term.replace('"', '""') + '"' for term in terms)


def _pieces(letters: str) -> list[str]:
    return [_SPACE if letter == " " else re.escape(letter) + _BREAK for letter in letters]


def _allowing(pieces: list[str], errors: int) -> str:
    """The pieces in order, with up to this many wrong, missing or extra characters."""
    if not errors or not pieces:
        return "".join(pieces)
    first, *rest = pieces
    wrong = f"(?:{_ANY})?(?:{first})?{_allowing(rest, errors - 1)}"
    return f"(?:{first}{_allowing(rest, errors)}|{wrong})"


def _marked_lines(text: str, spans: list[Span]) -> Iterator[tuple[int, list[str]]]:
    """Each line with a match, joined to the next where the match runs on."""
    lines: dict[int, list[Span]] = {}
    for first, end in spans:
        matches = lines.setdefault(text.rfind("\n", 0, first) + 1, [])
        if not matches or first >= matches[-1][1]:
            matches.append((first, end))
    for start, matches in lines.items():
        stop = text.find("\n", min(matches[-1][1], len(text) - 1))
        line = text[start : stop if stop >= 0 else None].replace("\n", " ")
        # A mark inside an akshara would break it apart on the screen.
        edges = [0, *accumulate(map(len, script.clusters(line)))]
        cuts = [0]
        for first, end in matches:
            cuts.append(max(cuts[-1], *(edge for edge in edges if edge <= first - start)))
            cuts.append(next((edge for edge in edges if edge >= end - start), len(line)))
        parts = [line[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
        yield text.count("\n", 0, start) + 1, parts
