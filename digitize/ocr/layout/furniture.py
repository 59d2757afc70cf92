"""Running heads, feet and page numbers, so far as one page shows them; and the fold of a spread."""

import re
from itertools import pairwise

from digitize import script
from digitize.ocr.layout.columns import Column
from digitize.ocr.layout.measures import (
    FAR,
    INDENT,
    LARGER,
    MUCH_LARGER,
    NEAR,
    PROSE_WIDTH,
    SEVERAL,
    SMALLER,
    alike,
)
from digitize.ocr.layout.passages import Area, Ground
from digitize.ocr.layout.phrases import Phrase, Row, middle_of
from digitize.page import cues

#: A head or a foot that is more than a number lies within this share of the page's edge.
PAGE_EDGE = 0.2
_is_folio = re.compile(r"\W*(?:\d{1,4}|[ivxl]{1,6})\W*").fullmatch


_opens_with_folio = re.compile(rf"\d+\s?[{script.DANDA}/:•·–—]\s").match


def leaves(phrases: list[Phrase], ground: Ground) -> list[list[Phrase]]:
    """Each page of a spread has its own head, notes and foot."""
    whole = Area.around(phrases)
    if ground.page.width < ground.page.height:
        return [phrases]
    reached, gaps = whole.left, [(0.0, 0.0)]
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        gaps.append((phrase.left - reached, phrase.left))
        reached = max(reached, phrase.right)
    (second, _), (widest, fold) = sorted(gaps)[-2:]
    if widest < FAR * ground.core or alike(second, widest):
        return [phrases]
    left, right = (
        Column([p for p in phrases if (p.left < fold) == side]) for side in (True, False)
    )
    central = alike(fold - widest / 2 - ground.page.left, ground.page.right - fold + widest / 2)
    both = all(c.is_prose and c.area.width > PROSE_WIDTH * c.core for c in (left, right))
    halves = left.share_of(cues.ends_in_danda) < 1 / 2 < right.share_of(cues.ends_in_danda)
    if central and both and not (halves and left.runs_with(right)):
        return [left.phrases, right.phrases]
    return [phrases]


def head_and_foot(rows: list[Row], ground: Ground) -> tuple[list[Row], list[Row]]:
    if len(rows) < 2:
        return [], []
    head = _set_apart(rows, ground)
    if head and not _is_head(head, rows[len(head)], Area.around(rows).width, ground):
        head = []
    rest = rows[len(head) :][::-1]
    foot: list[Row] = []
    # A printer's or a scanner's line may stand under the foot.
    while len(foot) < SEVERAL and (last := _set_apart(rest, ground)):
        if not _is_foot(last, (rest := rest[len(last) :])[0], ground):
            break
        foot += last
    return head, foot[::-1]


def _set_apart(rows: list[Row], ground: Ground) -> list[Row]:
    """The first few rows, up to a rule or a wider blank than those that follow."""
    blanks = [max(a.top - b.bottom, b.top - a.bottom) for a, b in pairwise(rows[: 4 * SEVERAL])]
    usual = min(max(middle_of(blanks[1:]), ground.core), NEAR * ground.core)
    for count, (row, blank) in enumerate(zip(rows[:SEVERAL], blanks, strict=False), 1):
        if row[0].held:
            break
        wider = blank > LARGER * usual or (count > 1 and blank > 2 * blanks[0] > 0)
        if (
            wider
            or _is_ruled(row, rows[count], ground)
            or (count == 1 and blank > 0 and _is_folio(row.text))
        ):
            return rows[:count]
    return []


def _is_ruled(row: Row, other: Row, ground: Ground) -> bool:
    top, bottom = min(row.bottom, other.bottom), max(row.top, other.top)
    rule = ground.rule_across(row, top, bottom)
    return rule is not None and rule.width > max(row.width, other.width) * SMALLER


def _parts(row: Row) -> list[str]:
    """Its text, parted where it is far apart."""
    parts = [[row[0]]]
    for before, phrase in pairwise(row):
        if phrase.left - before.right > FAR * row.core:
            parts.append([])
        parts[-1].append(phrase)
    return [Row(part).text for part in parts]


def _is_head(rows: list[Row], below: Row, width: float, ground: Ground) -> bool:
    first, page = rows[0], ground.page
    bracketed = _is_folio(first.text) and first.text[0] in "([-–—"
    if not bracketed and any(
        row.core > MUCH_LARGER * ground.core and len(row) == 1 for row in rows
    ):
        return False
    if len(rows) == 1 and _is_folio(first.text):
        return not _is_sum(first, below)
    if not _is_whole_page(ground) or first.top > page.top + PAGE_EDGE * page.height:
        return False
    parts = _parts(first)
    # A table's headings, or the first entry of a list of contents, has its like under it.
    aligned = sum(any(abs(a.left - b.left) < INDENT * a.core for b in below) for a in first)
    same = len(_parts(below)) == len(parts) and alike(below.width, first.width)
    columns = all(p.right - p.left > PROSE_WIDTH * ground.core for p in below)
    if len(parts) > 1 and len(_parts(below)) > 1 and (same or aligned > 1) and not columns:
        return False
    if any(map(_is_folio, parts)):
        return True
    if len(rows) > 1 or first.core > ground.core / SMALLER or cues.opens_item(first.text):
        return False
    rule = ground.rule_across(first, first.bottom, below.top)
    return bool(rule and alike(rule.width, width))


def _is_foot(rows: list[Row], above: Row, ground: Ground) -> bool:
    last, page = rows[0], ground.page
    if len(rows) == 1 and _is_folio(last.text):
        return not _is_sum(last, above)
    if not _is_whole_page(ground) or rows[-1].bottom < page.bottom - PAGE_EDGE * page.height:
        return False
    if any(row.core > LARGER * ground.core for row in rows):
        return False
    parts, words = _parts(last), last.text.split()
    if len(parts) > 1 and any(map(_is_folio, parts)) and len(rows) == 1:
        return len(_parts(above)) != len(parts)
    rule = ground.rule_across(last, above.bottom, rows[-1].top)
    if rule and not cues.opens_note(rows[-1].text) and last.core < ground.core * SMALLER:
        inset = min(last.left - rule.left, rule.right - last.right) > INDENT * last.core
        if inset and abs((last.left + last.right) / 2 - rule.centre) < NEAR * last.core:
            return True
    worded = [row for row in rows if not _is_folio(row.text)]
    if any(row.width > page.width / SEVERAL or cues.ends_stanza(row.text) for row in worded):
        return False
    far = rows[-1].top - above.bottom > NEAR * ground.core
    numbered = len(rows) == 1 and (_is_folio(words[-1]) or _opens_with_folio(last.text))
    if far and (len(worded) < len(rows) or numbered):
        return True
    plain = not any(cues.opens_note(row.text) or cues.ends_sentence(row.text) for row in worded)
    if len(rows) == 1 and _is_folio(above.text):
        return True
    return plain and (far or not rule) and all(row.core < SMALLER * ground.core for row in rows)


def _is_whole_page(ground: Ground) -> bool:
    """And not a cutting of a few lines."""
    return ground.page.height > 2 * PROSE_WIDTH * ground.core


def _is_sum(number: Row, beside: Row) -> bool:
    """A number close over or under another is one of a column of them."""
    near = abs(number.drop_to(beside)) < FAR * number.core and not beside[0].held
    return near and any(
        cues.is_number(phrase.text) and Area.around(number).overlap(phrase) > 0 for phrase in beside
    )
