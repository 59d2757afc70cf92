"""Rules that meet: a table's cells, a box round some text, or a sheet of cards."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from digitize.ocr.layout.cells import cells_of, has_key_column, table_of
from digitize.ocr.layout.measures import INDENT, NEAR, SEVERAL, alike
from digitize.ocr.layout.passages import Area, Ground, holding
from digitize.ocr.layout.phrases import Phrase, joined, rows_of, without, words_of
from digitize.ocr.layout.rules import grids

#: A box with more lines than this holds a column of text, and is no card.
LONGEST_CARD = 12


def gather(phrases: list[Phrase], ground: Ground) -> tuple[list[Phrase], dict[Area, list[Phrase]]]:
    """The phrases in the open, with one standing for each ruled table; and those in each box."""
    boxes: dict[Area, list[Phrase]] = {}
    total = len(words_of(phrases))
    for across, down in grids(ground.level_rules, ground.upright_rules, ground.core):
        whole = Area.around(across + down)
        inside = [phrase for phrase in phrases if phrase.words and whole.holds(phrase)]
        if not inside:
            continue
        if cards := _cards(whole, across, down, inside):
            boxes |= cards
            phrases = without(phrases, inside)
        elif bands := _bands(across, down, inside, ground.core):
            phrases = [*without(phrases, joined(bands)), holding([table_of(bands)])]
        elif _is_box(whole, across, down, ground) and len(rows_of(inside)) > 1:
            if len(words_of(inside)) > total / 2:
                continue  # The page's own border.
            boxes[whole] = inside
            phrases = without(phrases, inside)
    return phrases, boxes


def _is_box(whole: Area, across: list[Area], down: list[Area], ground: Ground) -> bool:
    """It shows three sides, or two in the corner of the box round it."""
    level = sum(alike(rule.width, whole.width) for rule in across)
    cornered = sum(abs(a - b) < NEAR * ground.core for a, b in zip(whole, ground.page, strict=True))
    return level + (cornered > 1) > 1 and any(alike(rule.height, whole.height) for rule in down)


def _cards(
    whole: Area, across: list[Area], down: list[Area], inside: list[Phrase]
) -> dict[Area, list[Phrase]]:
    """The cells between the rules that run right through, if all are alike and hold some lines."""
    ys = [whole.top, *sorted(r.middle for r in across if alike(r.width, whole.width)), whole.bottom]
    xs = [whole.left, *sorted(r.centre for r in down if alike(r.height, whole.height)), whole.right]
    cards = {}
    for top, bottom in pairwise(ys):
        band = [phrase for phrase in inside if top <= phrase.middle < bottom]
        for left, right in pairwise(xs):
            if held := [phrase for phrase in band if left <= phrase.centre < right]:
                if not SEVERAL <= len(rows_of(held)) <= LONGEST_CARD:
                    return {}
                cards[Area(left, top, right, bottom)] = held
    return cards if len(cards) > 1 and alike(*(c.width for c in cards)) else {}


def _bands(
    across: list[Area], down: list[Area], inside: list[Phrase], core: float
) -> list[list[Phrase]]:
    """The phrases of each ruled row, with their columns set, if these rules make a table."""
    reach = INDENT * core
    level = list(_numbered([(rule.middle, rule.left, rule.right) for rule in across], reach))
    upright = list(_numbered([(rule.centre, rule.top, rule.bottom) for rule in down], reach))
    by_row = defaultdict(list)
    for phrase in inside:
        phrase.column = _band(upright, phrase.centre, phrase.middle)
        by_row[_band(level, phrase.middle, phrase.centre)].append(phrase)
    bands = [band for _, band in sorted(by_row.items())]
    # Paragraphs above and below a table may share its frame.
    for end in (0, -1):
        if bands and len(cells_of(bands[end])) == 1 and len(rows_of(bands[end])) >= SEVERAL:
            del bands[end]
    parted = [band for band in bands if len(cells_of(band)) > 1]
    if len(parted) < max(2, len(bands) / SEVERAL) or not (
        has_key_column(parted) or _is_ledger(parted)
    ):
        bands = []
    first = min(1, *(phrase.column or 0 for phrase in inside))
    taken = set(joined(bands))
    for phrase in inside:
        phrase.column = (phrase.column or 0) + 1 - first if phrase in taken else None
    return bands


def _is_ledger(bands: list[list[Phrase]]) -> bool:
    """Under its headings are columns that are not all running text."""
    return any(
        len(words_of(cell)) < 2 * len(rows_of(cell)) for cell in cells_of(bands[-1]).values()
    )


def _numbered(rules: list[tuple[float, ...]], reach: float) -> Iterator[tuple[float, ...]]:
    """Each rule's place, start and end, with a number that those in one line share."""
    number, last = 0, -float("inf")
    for place, start, end in sorted(rules):
        number += place - last > reach
        last = place
        yield place, start - reach, end + reach, number


def _band(rules: list[tuple[float, ...]], along: float, beside: float) -> int:
    """The number of the last rule that a point has passed. A merged cell takes its first band."""
    passed = (
        n for place, start, end, n in reversed(rules) if place < along and start < beside < end
    )
    return int(next(passed, 0))
