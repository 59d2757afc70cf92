"""Footnotes: what stands at the foot of a column, under a rule or in small type with a mark."""

from digitize.ocr.layout.measures import FAR, FLUSH, LARGER, NEAR, SEVERAL, SMALLER
from digitize.ocr.layout.passages import Area, Ground, Passage
from digitize.ocr.layout.phrases import joined, usual_core
from digitize.page import cues


def mark_footnotes(passages: list[Passage], ground: Ground) -> None:
    for number, first in enumerate(passages):
        if first.role == "footnote" or first.enclosed or not cues.has_words(first.rows[0].text):
            continue
        marked = bool(cues.opens_note(first.rows[0].text))
        rule = ground.rule_across(first.area, first.area.top - FAR * ground.core, first.area.top)
        if not (rule or (marked and first.apart)):
            continue
        before = [p for p in passages[:number] if p.role != "footnote"]
        rule = rule if rule and _parts_from(before, first, rule, ground) else None
        above = [p for p in before if p.role != "heading" and p.area.bottom < first.area.top]
        if not (rule or (marked and first.apart)) or sum(len(p.rows) for p in above) < SEVERAL:
            continue
        body, notes = _core(above), _notes_from(passages[number:], _core(above))
        # A short rule, or a low one with marks under it, needs no small type to confirm it.
        short = rule and rule.width < Area.around(passage.area for passage in above).width / 2
        marks = any(cues.opens_note(note.rows[0].text) for note in notes[:2])
        low = rule and marks and rule.middle > ground.page.middle
        if notes and max(first.core, _core(notes)) < body * (
            1 / SMALLER if short or low else SMALLER
        ):
            for note in notes:
                note.role = "footnote"
            first.continues = not marks


def _notes_from(passages: list[Passage], body: float) -> list[Passage]:
    """The first, and all that is under it or as small beside it, unless that is no mere notes."""
    first = passages[0].area
    lower = [p for p in passages if p.area.top > first.top - FLUSH * body]
    under = Area.around(p.area for p in lower if p.area.overlap(first) > 0)
    notes = [p for p in lower if p.area.overlap(under) > 0 or p.core < SMALLER * body]
    text = "".join(row.text for note in notes for row in note.rows)
    large = any(n.core > body * LARGER and cues.has_words(n.rows[0].text) for n in notes)
    tabled = any(note.enclosed for note in notes)
    return [] if large or tabled or cues.share_of_letters(text) < 1 / SEVERAL else notes


def _core(passages: list[Passage]) -> float:
    return usual_core(joined(row for passage in passages for row in passage.rows))


def _parts_from(before: list[Passage], passage: Passage, rule: Area, ground: Ground) -> bool:
    """The rule parts it from a text, and is no underline, fraction's bar or edge of a box."""
    over, far = [other for other in before if rule.overlap(other.area) > 0], FAR * ground.core
    if sum(len(other.rows) for other in over if other.role != "heading") <= SEVERAL:
        return False
    last = max(over, key=lambda other: other.area.bottom)
    blank, line = rule.middle - last.area.bottom, last.rows[-1]
    boxed_heading = last.role == "heading" and line.width < rule.width / 2
    if boxed_heading or blank < (far if last.enclosed else 0):
        return False
    underlines = blank < FLUSH * line.core and not cues.opens_note(passage.rows[0].text)
    at_margin = rule.left < min(passage.area.left, last.area.left) + NEAR * ground.core
    return at_margin and rule.width > 2 * far and not underlines
