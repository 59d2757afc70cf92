"""Find a word however it was typed, across a hyphen at a line's end, and perhaps misread."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, repeat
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
#: Characters in a term of the index.
TRIGRAM = 3
#: The index is asked for this many parts of a word that no error spoils. More would narrow the
#: pages little, and multiply the question.
MOST_SPARE_PARTS = 3
#: Pages whose texts are fetched together. Between fetches, a slow reader keeps no writer waiting.
FETCHED_AT_ONCE = 200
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
        self._whole = re.compile(_allowing(_pieces(letters), errors))
        self._sieve = None
        if errors:
            from digitize.store.roughly import Sieve

            self._sieve = Sieve(squeeze(letters), errors)
        #: A page with a match has every string of one of these.
        self.needs = list(_unspoiled(letters, errors))

    def spans(self, pages: dict[int, tuple[str, str]]) -> dict[int, set[Span]]:
        """By number, from each page's text and its raised characters."""
        texts = [
            (number, reading)
            for number, (text, raised) in pages.items()
            for reading in readings(text, json.loads(raised) if raised else [])
        ]
        found = defaultdict(set)
        for n, match in self._matches([text for _, text in texts]):
            matched = _LAST_BREAK.sub("", match[0]) if "\n" in match[0] else match[0]
            found[texts[n][0]].add((match.start(), match.start() + len(matched)))
        return found

    def _matches(self, texts: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
        if not self._sieve:
            for n, text in enumerate(texts):
                yield from zip(repeat(n), self._whole.finditer(fold(text)))
            return
        # The pattern that allows errors is slow, so it is tried only where it may match.
        for n, starts in self._sieve.places(texts).items():
            folded, taken = fold(texts[n]), set[int]()
            for start in starts:
                match = start not in taken and self._whole.match(folded, start)
                if match and taken.isdisjoint(range(*match.span())):
                    taken.update(range(*match.span()))
                    yield n, match


def search(out: Path, word: str, fuzzy: bool = False) -> Iterator[Hit]:
    """In order of source and page, with the replaced documents last."""
    sought = Sought(word, fuzzy)
    with current(out) as catalogue:
        pages = _candidates(catalogue.db, sought.needs)
        for first in range(0, len(pages), FETCHED_AT_ONCE):
            some = pages[first : first + FETCHED_AT_ONCE]
            texts = _texts(catalogue.db, [page[0] for page in some])
            spans = sought.spans(texts)
            for number, source, sha256, page, replaced in (p for p in some if p[0] in spans):
                for line, parts in _marked_lines(texts[number][0], sorted(spans[number])):
                    yield Hit(source, page, line, bool(replaced), parts, sha256)


def _texts(db: Connection, numbers: list[int]) -> dict[int, tuple[str, str]]:
    sql = f"select id, text, raised from texts where id in ({', '.join('?' * len(numbers))})"
    return {number: (text, raised) for number, text, raised in db.execute(sql, numbers)}


def _candidates(db: Connection, needs: list[list[str]]) -> list[tuple[int, str, str, int, int]]:
    """The pages that have all the trigrams of some need."""
    sql = """select p.id, source, sha256, page, replaced
        from pages p cross join documents d on d.id = document {} order by replaced, source, page"""
    if not all(map(any, needs)):
        return db.execute(sql.format("")).fetchall()
    # A string that is shorter than a trigram is dear to look up, and so only a last resort.
    needs = [[s for s in need if len(s) >= TRIGRAM] or [max(need, key=len)] for need in needs]
    queries = [[_trigrams(db, string) for string in need] for need in needs]
    either = " OR ".join(f"(({') AND ('.join(each)}))" for each in queries if all(each))
    matching = "where p.id in (select rowid from trigrams where trigrams match ?)"
    return db.execute(sql.format(matching), [either]).fetchall() if either else []


def _trigrams(db: Connection, part: str) -> str:
    """As an FTS5 query. One or two characters are sought as every trigram that they begin."""
    terms, joint = {part[n : n + TRIGRAM] for n in range(len(part) - TRIGRAM + 1)}, " AND "
    if not terms:
        sql = "select term from vocabulary where term >= ?1 and term <= ?1 || char(0x10ffff)"
        terms, joint = {term for (term,) in db.execute(sql, [part]).fetchall()}, " OR "
    return joint.join('"' + term.replace('"', '""') + '"' for term in terms)


def _unspoiled(letters: str, errors: int) -> Iterator[list[str]]:
    """For each way to spoil some parts with an error each, the stretches that are left."""
    spare = min(max(len(letters) // TRIGRAM - errors, 1), MOST_SPARE_PARTS)
    parts = _cut(letters, errors + spare)
    for spoiled in combinations(range(len(parts)), errors):
        bounds = pairwise([-1, *spoiled, len(parts)])
        yield [squeeze("".join(parts[before + 1 : after])) for before, after in bounds]


def _cut(letters: str, count: int) -> list[str]:
    cuts = [len(letters) * n // count for n in range(count + 1)]
    return [letters[start:end] for start, end in pairwise(cuts)]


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
        cuts = [0]
        for first, end in matches:
            first, end = _whole_aksharas(line, first - start, end - start)
            cuts += max(cuts[-1], first), end
        parts = [line[a:b] for a, b in pairwise([*cuts, None])]
        yield text.count("\n", 0, start) + 1, parts


def _whole_aksharas(line: str, first: int, end: int) -> Span:
    """A mark inside an akshara would break it apart on the screen."""
    start, stop = line.rfind(" ", 0, first) + 1, line.find(" ", end)
    edges = _edges(line[start : stop if stop >= 0 else None])
    before, after = bisect_right(edges, first - start) - 1, bisect_left(edges, end - start)
    return start + edges[before], start + edges[min(after, len(edges) - 1)]


@lru_cache(maxsize=1000)
def _edges(words: str) -> list[int]:
    return [0, *accumulate(map(len, script.clusters(words)))]
