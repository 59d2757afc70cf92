"""What a book takes from where things stand on the page: notes' places and headings' levels."""

from collections.abc import Sequence
from statistics import median

from digitize.page import BODY_ROLES, Box, Line, Region

Passage = tuple[Region, list[Line]]
#: A heading whose words are this many times as tall as the text's is of the first level.
CHAPTER_SIZE = 1.3
#: Type is measured on this many words.
MEASURED_WORDS = 24


def upright(box: Box, rotation: int) -> Box:
    """The box on a page that is turned until it reads upright. Only differences mean anything."""
    for _ in range(rotation // 90):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def type_size(lines: Sequence[Line], rotation: int) -> float:
    words = [word for line in lines[:MEASURED_WORDS] for word in line.words][:MEASURED_WORDS]
    return median(box.bottom - box.top for box in (upright(w.box, rotation) for w in words))


def heading_level(lines: Sequence[Line], page: Sequence[Passage], rotation: int) -> int:
    body = [found for region, found in page if region.role in ("paragraph", "verse", "list")]
    if not body:
        return 1
    larger = type_size(lines, rotation) / max(type_size(max(body, key=len), rotation), 1)
    return 1 if larger >= CHAPTER_SIZE else 2


def margins_beside_their_text(passages: list[Passage], rotation: int) -> list[Passage]:
    """Each margin note moves to just before the text that it stands beside."""
    if not any(region.role == "margin" for region, _ in passages):
        return passages
    boxes = [upright(region.box, rotation) for region, _ in passages]
    body = [n for n, (region, _) in enumerate(passages) if region.role in BODY_ROLES]
    places = [(n, 1) for n in range(len(passages))]
    for n, (region, lines) in enumerate(passages):
        if region.role == "margin":
            box, size = boxes[n], type_size(lines, rotation)
            above = boxes[n - 1] if n and passages[n - 1][0].role == "margin" else None
            # The paragraphs of a sidebar stay together.
            if above and _apart(above, box) < 0 and 0 <= box.top + size - above.bottom < 2 * size:
                places[n] = places[n - 1]
            elif beside := [k for k in body if boxes[k].top <= box.top + size <= boxes[k].bottom]:
                places[n] = min((_apart(boxes[k], box), k) for k in beside)[1], 0
    return [passages[n] for n in sorted(range(len(passages)), key=places.__getitem__)]


def _apart(one: Box, other: Box) -> int:
    """From side to side. Negative where one is over the other."""
    return max(one.left, other.left) - min(one.right, other.right)
