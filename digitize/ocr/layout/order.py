"""Reading order: split at the longest gutter, and again within each part."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from digitize.ocr.layout.across import reading_columns
from digitize.ocr.layout.columns import Column, split_columns
from digitize.ocr.layout.gutters import find_gutters
from digitize.ocr.layout.measures import ALIKE, FAR, LARGER, NEAR, SEVERAL, SMALLER, alike
from digitize.ocr.layout.passages import Area, Ground, holding
from digitize.ocr.layout.phrases import Phrase, Row, joined, middle_of, rows_of, without
from digitize.ocr.layout.tables import as_table

#: No more gutters than this are tried in one part of a page.
MOST_TRIES = 8
#: A column beside the text is side text if it has less than this share of the text's width.
SIDE_WIDTH = 0.55


class Split(NamedTuple):
    #: In reading order.
    parts: list[list[Phrase]]
    side: list[Column]
    #: Those parts that are columns, and so have margins of their own.
    columns: list[Column]


def runs_of(
    phrases: list[Phrase], ground: Ground, side: list[Column]
) -> Iterator[tuple[list[Row], Area]]:
    """Runs of lines, each read straight down, with the area of the column that it is in.

    Side text is added to `side` as it is found.
    """
    waiting = [(phrases, Area.around(phrases))] if phrases else []
    while waiting:
        part, area = waiting.pop()
        if not (split := _split(part, ground)):
            yield rows_of(part), area
            continue
        own = {id(column.phrases): column.area for column in split.columns}
        area = Area.around(split.parts[0]) if split.side else area
        waiting += [(part, own.get(id(part), area)) for part in reversed(split.parts) if part]
        side += split.side
        ground.obstacles.extend(column.area for column in split.side)


def _split(phrases: list[Phrase], ground: Ground) -> Split | None:
    if not _has_gap(phrases):
        return None
    for x, block in _candidates(phrases, ground.core):
        rows = rows_of(block)
        ruled = any(abs(rule.centre - x) < NEAR * ground.core for rule in ground.upright_rules)
        if not (rows := rows if ruled else _parted_rows(rows, x)):
            continue
        others = without(phrases, block := joined(rows))
        above = [phrase for phrase in others if phrase.middle < rows[0].bottom]
        below = without(others, above)
        if not ruled and _is_river(rows, above, below, x):
            continue
        columns = split_columns(block, ground)
        if parts := _table(rows, x, columns, ground):
            return Split([above + parts[0], parts[1], parts[2] + below], [], [])
        if len(columns := reading_columns(columns, ground)) < 2:
            continue
        if parts := _sections(rows, ground):
            return Split([above, *parts, below], [], [])
        if side := _side_text(columns, above, below, ground):
            return Split([without(phrases, joined(column.phrases for column in side))], side, [])
        return Split([above, *(column.phrases for column in columns), below], [], columns)
    return None


def _has_gap(phrases: list[Phrase]) -> bool:
    """A quick test that spares a plain page the search: hardly any lines stand side by side."""
    ordered = sorted(phrases, key=lambda phrase: phrase.top)
    beside = sum(
        a.line != b.line and b.top < a.bottom + a.core and (a.right < b.left or b.right < a.left)
        for a, b in pairwise(ordered)
    )
    crossing = len(phrases) - len({phrase.line for phrase in phrases})
    return beside > (not any(phrase.held for phrase in phrases)) or crossing > SEVERAL


def _candidates(phrases: list[Phrase], core: float) -> Iterator[tuple[float, list[Phrase]]]:
    """Each gutter's x and the phrases beside it, less plain rivers and parts of earlier ones."""
    tried: list[tuple[set[Phrase], set[Phrase]]] = []
    for x, top, bottom in islice(find_gutters(phrases, core), MOST_TRIES):
        block = [phrase for phrase in phrases if top < phrase.middle < bottom]
        lefts, rights = {p for p in block if p.left < x}, {p for p in block if p.left >= x}
        before, after = {p.line for p in lefts}, {p.line for p in rights}
        if min(len(before), len(after)) <= (SEVERAL if before & after else 0):
            continue
        if not any(lefts <= left and rights <= right for left, right in tried):
            tried.append((lefts, rights))
            yield x, block


def _is_river(rows: list[Row], above: list[Phrase], below: list[Phrase], x: float) -> bool:
    """Word spaces, by chance under each other, in a few lines of a justified paragraph."""
    gaps, core = _gaps_at(x, rows), rows[0].core
    if not 0 < len(gaps) <= 2 * SEVERAL or max(gaps.values()) > 2 * FAR * core:
        return False
    reach = LARGER * middle_of(a.drop_to(b) for a, b in pairwise(rows))
    for edge, others in ((rows[0], above), (rows[-1], below)):
        near = [phrase for phrase in others if abs(phrase.middle - edge.middle_at(x)) < reach]
        if (
            near
            and sum(abs(row.width - Row(near).width) < FAR * core for row in rows) > len(rows) / 2
        ):
            return True
    return False


def _gaps_at(x: float, rows: list[Row]) -> dict[int, float]:
    """The width of the blank at x, in each row that has text on both sides."""
    pairs = ((n, a, b) for n, row in enumerate(rows) for a, b in pairwise(row))
    return {n: b.left - a.right for n, a, b in pairs if a.left < x <= b.left}


def _parted_rows(rows: list[Row], x: float) -> list[Row]:
    """Less the lines above and below that merely have a word space at x."""
    gaps = _gaps_at(x, rows)
    least = ALIKE * sorted(gaps.values())[len(gaps) // 3] if gaps else 0
    parted = [n for n, row in enumerate(rows) if gaps.get(n, least) >= min(least, NEAR * row.core)]
    return rows[parted[0] : parted[-1] + 1] if parted else []


def _table(
    rows: list[Row], x: float, columns: list[Column], ground: Ground
) -> list[list[Phrase]] | None:
    """What is above a table, the table as one phrase, and what is below it."""
    if len(both := list(_gaps_at(x, rows))) < SEVERAL:
        return None
    first, end = both[0], both[-1] + 1
    # The cells of its last row may wrap.
    pitch = min(a.drop_to(b) for a, b in pairwise(rows[first:end]))
    while end < len(rows) and rows[end - 1].drop_to(rows[end]) < LARGER * pitch:
        end += 1
    if end - first < len(rows):
        columns = split_columns(joined(rows[first:end]), ground)
    table = as_table(columns, ground)
    return [joined(rows[:first]), [holding([table])], joined(rows[end:])] if table else None


def _side_text(
    columns: list[Column], above: list[Phrase], below: list[Phrase], ground: Ground
) -> list[Column]:
    """Notes and sidebars: narrow beside the text, or with the text flowing round them."""
    text = max(columns, key=lambda column: column.area.width)
    single = middle_of(p.right - p.left for p in text.phrases) > text.area.width / 2
    tinted = [c for c in columns if not c.holds_more and ground.is_sidebar(c.rows)]
    if 0 < len(tinted) < len(columns):
        return tinted
    side = [
        column
        for column in columns
        if column.area.width < SIDE_WIDTH * text.area.width
        and len(text.rows) > SEVERAL
        and not column.holds_more
        and (column.core < SMALLER * text.core or (single and text.is_prose))
    ]
    if side or not above or not below or any(column.holds_more for column in columns):
        return side
    over, under = rows_of(above)[-1], rows_of(below)[0]
    side = [column for column in columns if not _flows(over, column, under)]
    return side if len(side) == len(columns) - 1 else []


def _flows(over: Row, column: Column, under: Row) -> bool:
    """Whether the column's lines keep the pace of those above and below it."""
    rows = column.rows
    if len(rows) < SEVERAL or not column.is_prose or column.core < SMALLER * over.core:
        return False
    pitch = LARGER * middle_of(a.drop_to(b) for a, b in pairwise(rows))
    return over.drop_to(rows[0]) < pitch and rows[-1].drop_to(under) < pitch


def _sections(rows: list[Row], ground: Ground) -> list[list[Phrase]] | None:
    """What lies above and below a rule or the clearest blank right across the columns."""
    whole, reached, blanks = Area.around(rows), rows[0].bottom, []
    for number, row in enumerate(rows[1:], 1):
        rule = ground.rule_across(whole, reached, row.top)
        if rule and alike(rule.overlap(whole), whole.width):
            return [joined(rows[:number]), joined(rows[number:])]
        blanks.append((row.top - reached) / ground.core)
        reached = max(reached, row.bottom)
    if len(blanks) < SEVERAL or max(blanks) < max(FAR, SEVERAL * middle_of(blanks)):
        return None
    cut = blanks.index(max(blanks)) + 1
    return [joined(rows[:cut]), joined(rows[cut:])]
