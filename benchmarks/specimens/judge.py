"""Compare the lines that were read with the lines that were printed."""

from typing import NamedTuple

from rapidfuzz import fuzz, process

from digitize.training.evaluation import fold

#: Out of 100. A line that is split, merged or badly misread is both dropped and invented.
SAME_LINE = 80


class Verdict(NamedTuple):
    dropped: list[str]
    invented: list[str]
    in_order: bool


def judge(printed: list[str], text: str) -> Verdict:
    unmatched = {n: fold(line) for n, line in enumerate(text.splitlines()) if line.strip()}
    dropped, places = [], []
    for line in printed:
        # One wrong digit in a page number is a misreading, not a lost line.
        cutoff = SAME_LINE if len(line) > 5 else 50
        if found := process.extractOne(
            fold(line), unmatched, scorer=fuzz.ratio, score_cutoff=cutoff
        ):
            places.append(found[2])
            del unmatched[found[2]]
        else:
            dropped.append(line)
    return Verdict(dropped, list(unmatched.values()), places == sorted(places))
