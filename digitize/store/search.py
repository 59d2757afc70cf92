"""Find a word however it was typed, across a hyphen at a line's end, and perhaps misread."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from digitize import script
from digitize.errors import DigitizeError
from digitize.store.database import connect

#: With --fuzzy, a word of at least so many characters may have so many wrong.
ALLOWED_ERRORS = ((8, 2), (3, 1))
LONGEST, LONGEST_FUZZY = 500, 24
_BREAK = "(?:-\n)?"
_ANY = rf"[^\s]{_BREAK}"


class Hit(NamedTuple):
    source: str
    page: int
    line: int
    replaced: bool
    #: The line in pieces: every second one is a match.
    parts: list[str]


def search(out: Path, word: str, fuzzy: bool = False) -> Iterator[Hit]:
    # One pattern serves DuckDB, which finds the pages, and Python, which marks the matches.
    pattern = _pattern(word, fuzzy)
    sql = """select source, page, replaced, text from pages
        where regexp_matches(text, ?) order by replaced, source, page"""
    with connect(out, sql) as db:
        db.execute(sql, [pattern])
        compiled = re.compile(pattern)
        while rows := db.fetchmany(256):
            for source, page, replaced, text in rows:
                for line, parts in _marked_lines(text, compiled):
                    yield Hit(source, page, line, replaced, parts)


def _pattern(word: str, fuzzy: bool) -> str:
    letters = script.without_nuktas(script.colons_to_visargas(script.tidy(word)))
    if not 0 < len(letters) <= (limit := LONGEST_FUZZY if fuzzy else LONGEST):
        raise DigitizeError(f"give from 1 to {limit} characters to search for")
    pieces = [r"\s+" if c == " " else f"(?:{script.spellings(c)}){_BREAK}" for c in letters]
    errors = next((n for length, n in ALLOWED_ERRORS if fuzzy and len(letters) >= length), 0)
    return "(?i)" + _allowing(pieces, errors)


def _allowing(pieces: list[str], errors: int) -> str:
    """The pieces in order, with up to this many wrong, missing or extra characters."""
    if not errors or not pieces:
        return "".join(pieces)
    first, *rest = pieces
    wrong = f"(?:{_ANY})?(?:{first})?{_allowing(rest, errors - 1)}"
    return f"(?:{first}{_allowing(rest, errors)}|{wrong})"


def _marked_lines(text: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    """Each line with a match, joined to the next where the match runs on."""
    spans: dict[int, list[tuple[int, int]]] = {}
    for match in pattern.finditer(text):
        end = match.end() - 2 * match[0].endswith("-\n")
        spans.setdefault(text.rfind("\n", 0, match.start()) + 1, []).append((match.start(), end))
    for start, matches in spans.items():
        line = text[start : text.index("\n", min(matches[-1][1], len(text) - 1))].replace("\n", " ")
        # A mark inside an akshara would break it apart on the screen.
        edges = [0, *accumulate(map(len, script.clusters(line)))]
        cuts = [0]
        for first, end in matches:
            cuts.append(max(cuts[-1], *(edge for edge in edges if edge <= first - start)))
            cuts.append(next((edge for edge in edges if edge >= end - start), len(line)))
        yield (
            text.count("\n", 0, start) + 1,
            [line[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True)],
        )
