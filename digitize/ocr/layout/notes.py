"""Footnotes: what stands at the foot of a column, under a rule or in small type with a mark."""

from digitize.ocr.layout.measures import FAR, FLUSH, SEVERAL, SMALLER
from digitize.ocr.layout.passages import Ground, Passage
from digitize.ocr.layout.phrases import joined, usual_core
from digitize.page import cues


def mark_footnotes(passages: list[Passage], ground: Ground) -> None:
    for number, first in enumerate(passages):
        if first.role in ("footnote", "table") or not first.apart:
            continue
        before = [p for p in passages[:number] if p.role != "footnote"]
        above = [p for p in before if p.role != "heading" and p.area.bottom < first.area.top]
        marked = bool(cues.opens_note(first.rows[0].text))
        ruled = _is_under_rule(first, before, ground)
        if not (marked or ruled) or sum(len(passage.rows) for passage in above) < SEVERAL:
            continue
        body = _core(above)
        lower = [p for p in passages[number:] if p.area.top > first.area.top - FLUSH * body]
        notes = [p for p in lower if p.area.overlap(first.area) > 0 or p.core < SMALLER * body]
        if any(note.role == "table" or note.core > body / SMALLER for note in notes):
            continue
        # With both a rule and a mark, the type need only be no larger than the text's.
        if _core(notes) < body * (1 / SMALLER if marked and ruled else SMALLER):
            for note in notes:
                note.role = "footnote"
            first.continues = not marked


def _core(passages: list[Passage]) -> float:
    return usual_core(joined(row for passage in passages for row in passage.rows))


def _is_under_rule(passage: Passage, before: list[Passage], ground: Ground) -> bool:
    area = passage.area
    rule = ground.rule_across(area, area.top - FAR * ground.core, area.top)
    if rule is None:
        return False
    over = [other for other in before if rule.overlap(other.area) > 0]
    if sum(len(other.rows) for other in over if other.role != "heading") <= SEVERAL:
        return False
    last = max(over, key=lambda other: other.area.bottom)
    # Not a table's last rule, an underline or the bar of a fraction.
    clear = rule.middle - last.area.bottom > (FAR if last.role == "table" else FLUSH) * ground.core
    return (
        clear
        and rule.left < min(p.area.left for p in [passage, last]) + FAR * ground.core
        and rule.width > FAR * ground.core
    )
