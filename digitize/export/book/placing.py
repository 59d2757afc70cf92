"""What a book takes from where things stand on the page: marks, margin notes, headings."""

from collections.abc import Sequence
from itertools import islice
from statistics import median

from digitize import script
from digitize.export.passages import Passage
from digitize.page import BODY_ROLES, Box, Line, Word
from digitize.store.covering import upright

#: A heading whose type is this many times as large as the text's is of the first level.
CHAPTER_SIZE = 1.25
#: Type is measured on this many words.
MEASURED_WORDS = 24
#: A raised word's foot is less than this share of the way down the words beside it.
RAISED_FOOT = 0.6


def type_size(lines: Sequence[Line], rotation: int) -> tuple[float, float]:
    """A word's height, and an akshara's width."""
    words = list(islice((word for line in lines for word in line.words), MEASURED_WORDS))
    boxes = [upright(word.box, rotation) for word in words]
    aksharas = sum(len(script.clusters(word.text)) for word in words)
    height = median(box.bottom - box.top for box in boxes)
    return max(height, 1), max(sum(box.right - box.left for box in boxes) / aksharas, 1)


def heading_level(heading: Passage, page: Sequence[Passage], rotation: int) -> int:
    """Matras make a word taller, and conjuncts wider, so it must be larger both ways."""
    body = [passage for passage in page if passage[0].role in ("paragraph", "verse", "list")]
    if not body:
        return 1
    in_english = heading[0].language == "en"
    text = max(body, key=lambda found: ((found[0].language == "en") == in_english, len(found[1])))
    sizes = zip(type_size(heading[1], rotation), type_size(text[1], rotation), strict=True)
    return 1 if all(own >= CHAPTER_SIZE * usual for own, usual in sizes) else 2


def stands_high(word: Word, line: Line, rotation: int) -> bool:
    """Whether a word is raised as a whole, which the recognizer may not have seen."""
    place, box = line.words.index(word), upright(word.box, rotation)
    neighbours = [other for other in line.words[max(place - 1, 0) : place + 2] if other is not word]
    return bool(neighbours) and all(
        box.bottom - other.top < RAISED_FOOT * (other.bottom - other.top)
        for other in (upright(neighbour.box, rotation) for neighbour in neighbours)
    )


def margins_beside_their_text(passages: list[Passage], rotation: int) -> list[Passage]:
    """Each margin note moves to just before the text that it stands beside."""
    if not any(region.role == "margin" for region, _ in passages):
        return passages
    boxes = [upright(region.box, rotation) for region, _ in passages]
    body = [n for n, (region, _) in enumerate(passages) if region.role in BODY_ROLES]
    places = [(n, 1) for n in range(len(passages))]
    for n, (region, lines) in enumerate(passages):
        if region.role == "margin":
            box, size = boxes[n], type_size(lines, rotation)[0]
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
