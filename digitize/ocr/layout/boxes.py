"""What rules enclose is arranged by itself, and then stands on the page as one thing."""

from digitize.ocr.layout.grids import LONGEST_CARD, gather
from digitize.ocr.layout.measures import INDENT, alike
from digitize.ocr.layout.passages import Area, Ground, Passage, holding
from digitize.ocr.layout.phrases import Phrase, joined, rows_of, without, words_of
from digitize.ocr.layout.rules import bridged, clear_of, cut_at
from digitize.ocr.layout.texts import arranged, as_margin


def enclosed(phrases: list[Phrase], ground: Ground) -> tuple[list[Phrase], list[Passage]]:
    """The phrases, with one standing for each table, box or sheet of cards; and side text."""
    phrases, boxes = gather(phrases, ground)
    # The sides of boxes and tables line up too, and are not one rule.
    if len(ground.upright_rules) > 1 and not boxes and not any(p.held for p in phrases):
        ground.upright_rules[:] = bridged(ground.upright_rules, phrases, ground.core)
        phrases = cut_at(ground.upright_rules, phrases)
    text = [phrase for phrase in phrases if phrase.words]
    numbers = clear_of(ground.upright_rules, text, ground.core)
    side = [Passage.of("margin", [row]) for row in rows_of(numbers)]
    phrases = without(phrases, numbers)
    if len(boxes) > 1 and alike(*(b.width for b in boxes)) and alike(*(b.height for b in boxes)):
        cards = [p for box in _row_by_row([*boxes]) for p in _inside(box, boxes[box], ground, True)]
        return [*phrases, holding(cards)], side
    for box, inside in boxes.items():
        passages = _inside(box, inside, ground, False)
        beside = sum(box.top < phrase.middle < box.bottom for phrase in text)
        if beside > 1 and len(words_of(inside)) < len(words_of(text)):
            side += as_margin(passages)
            ground.obstacles.append(box)
        else:
            phrases.append(holding(passages))
    return phrases, side


def _row_by_row(boxes: list[Area]) -> list[Area]:
    stand_ins = [Phrase([], b.left, b.right, b.top, b.bottom, n) for n, b in enumerate(boxes)]
    return [boxes[phrase.line] for phrase in joined(rows_of(stand_ins))]


def _inside(box: Area, phrases: list[Phrase], ground: Ground, card: bool) -> list[Passage]:
    reach = INDENT * ground.core
    inner = Area(box.left + reach, box.top + reach, box.right - reach, box.bottom - reach)
    level = [rule for rule in ground.level_rules if inner.holds(rule)]
    upright = [rule for rule in ground.upright_rules if inner.holds(rule)]
    ground = Ground(ground.core, box, level, upright, list(ground.obstacles), ground.frame)
    phrases, side = enclosed(phrases, ground)
    rows = rows_of(phrases)
    if card and 0 < len(rows) <= LONGEST_CARD and not any(phrase.held for phrase in phrases):
        return [Passage.of("paragraph", rows), *side]
    body, beside = arranged(phrases, ground)
    return body + beside + side
