"""Put a PDF's own words in place of our reading of them, where they are right and can be seen."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from digitize import script
from digitize.api.pdf_fonts import Fonts, Pair
from digitize.api.placing import with_words
from digitize.arrays import Array, connected_groups
from digitize.ingest.text import Field, Glyph, TextLayer, TextWord, upright
from digitize.page import Box, Char, Page, Word

#: Two boxes are at one place if they share this much of the smaller's width, and of its height.
SAME_PLACE = 0.5
#: A character that was read may stand this share of its word's height outside the file's word.
LOOSE_FIT = 0.15
#: A field's text is taken to be this share of a line of the field high.
FIELD_TYPE = 0.7
#: And each of its aksharas this share of that wide.
FIELD_PITCH = 0.6
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
#: Boxes are compared this many at a time, which bounds the memory for a dense broadsheet.
_AT_ONCE = 256


def with_own_text(page: Page, layer: TextLayer) -> Page:
    read = list(page.words)
    fonts = Fonts(_pairs(layer.words, read))
    right = {word: fonts.vouch_for(word) for word in layer.words}
    shown = _apart(layer.showing([word for word in layer.words if right[word]]))
    # What was read across a right word and a wrong one must not lose the second.
    wrong = [word.box for word in layer.words if not right[word]]
    shared = {id(read[n]) for _, n in _meeting(wrong, [word.box for word in read])}
    changes: dict[int, list[Word]] = {}
    missed: list[Word] = []
    for pair in _pairs(shown, read):
        if any(id(word) in shared for word in pair.read):
            continue
        if not (_accounts_for(pair) and fonts.overrule(pair)):
            continue
        words = [word for given in pair.given if (word := _taken(given, pair.read)).chars]
        if not pair.read:
            missed += words
        for place, word in enumerate(pair.read):
            changes[id(word)] = [] if place else words
    for field in layer.fields:
        if field.drawn:
            changes |= {id(read[n]): [] for _, n in _meeting([field.box], [w.box for w in read])}
        missed += _typed(field, page.rotation)
    return with_words(page, changes, missed) if changes or missed else page


def _pairs(given: Sequence[TextWord], read: Sequence[Word]) -> Iterator[Pair]:
    """Each of the file's words with those read at its place. The two may be spaced differently."""
    links = _meeting([word.box for word in given], [word.box for word in read])
    groups = connected_groups(len(given) + len(read), links[:, 0], links[:, 1] + len(given))
    pairs: dict[int, tuple[list[TextWord], list[Word]]] = {}
    for word, group in zip(given, groups.tolist(), strict=False):
        pairs.setdefault(group, ([], []))[0].append(word)
    for other, group in zip(read, groups[len(given) :].tolist(), strict=True):
        if group in pairs:
            pairs[group][1].append(other)
    for own, others in pairs.values():
        yield Pair(sorted(own, key=lambda word: upright(word.box, word.angle)), others)


def _meeting(some: Sequence[Box], others: Sequence[Box]) -> Array:
    """The pairs of indices of boxes that are at one place."""
    first, second = (np.array(boxes, np.int32).reshape(-1, 4).T for boxes in (some, others))
    found = [np.empty((0, 2), int)]
    for start in range(0, len(some), _AT_ONCE):
        part, meets = first[:, start : start + _AT_ONCE, None], np.True_
        for low, high in ((0, 2), (1, 3)):
            shared = np.minimum(part[high], second[high]) - np.maximum(part[low], second[low])
            least = np.minimum(part[high] - part[low], second[high] - second[low])
            meets = meets & (shared > SAME_PLACE * least)
        found.append(np.argwhere(meets) + np.array([start, 0]))
    return np.concatenate(found)


def _apart(words: list[TextWord]) -> list[TextWord]:
    """Where one word was painted out and another typed over it, each seems to show."""
    boxes, doubtful = [word.box for word in words], set()
    for one, other in _meeting(boxes, boxes).tolist():
        if one < other:
            is_bold = words[one].text == words[other].text  # By being drawn twice.
            doubtful |= {other} if is_bold else {one, other}
    return [word for index, word in enumerate(words) if index not in doubtful]


def _accounts_for(pair: Pair) -> bool:
    """Whether nothing was read beyond the file's words, as in a picture that adjoins them."""
    if sum(len(word.text) for word in pair.read) <= sum(len(word.glyphs) for word in pair.given):
        return True
    angle = pair.given[0].angle
    spans = [upright(word.box, angle) for word in pair.given]
    for word in pair.read:
        _, top, _, bottom = upright(word.box, angle)
        slack = LOOSE_FIT * (bottom - top)
        for char in word.chars:
            left, _, right, _ = upright(char.box, angle)
            within = (span[0] - slack <= (left + right) / 2 <= span[2] + slack for span in spans)
            if not any(within):
                return False
    return True


def _taken(given: TextWord, read: Sequence[Word]) -> Word:
    """`read` gives it its cell."""
    chars: list[tuple[str, tuple[Glyph, ...]]] = []
    at = 0
    for cluster in script.clusters(given.text):
        glyphs, at = given.glyphs[at : at + len(cluster)], at + len(cluster)
        if chars and not cluster.isascii() and _continues(chars[-1][0], cluster):
            before, earlier = chars.pop()
            cluster, glyphs = before + cluster, earlier + glyphs
        chars.append((cluster, glyphs))
    made = tuple(char for text, glyphs in chars if (char := _char(text, glyphs, given.angle)).text)
    if not read:
        return Word(made, 1.0, origin="pdf")
    if len(read) > 1:
        read = [read[n] for _, n in _meeting([given.box], [word.box for word in read])]
    return replace(read[0], chars=made, confidence=1.0, origin="pdf", alternatives=())


def _continues(before: str, cluster: str) -> bool:
    """Whether only a joiner, or its being typed apart from its letter, made it a cluster."""
    joined = _spelled(before + cluster)
    return len(script.clusters(joined)) == 1 or unicodedata.combining(cluster[0]) > 0


def _char(text: str, glyphs: tuple[Glyph, ...], angle: int) -> Char:
    raised, text = glyphs[0].raised, _spelled(text)
    box = Box.around([glyph.box for glyph in glyphs]) if len(glyphs) > 1 else glyphs[0].box
    return Char(text.translate(_SUPERSCRIPTS) if raised else text, 1.0, box, angle, raised)


def _spelled(text: str) -> str:
    """As the recognizer spells Devanagari. Anything else stays as it was typed."""
    if text.isprintable() and not script.has_letters(text):
        return unicodedata.normalize("NFC", text)
    return script.respell(text)


def _typed(field: Field, angle: int) -> Iterator[Word]:
    """A field's words, set out evenly from the start of each of its lines."""
    left, top, right, bottom = upright(field.box, angle)
    lines = [
        [list(filter(str.isprintable, script.clusters(_spelled(word)))) for word in line.split()]
        for line in field.text.splitlines()
        if line.strip()
    ]
    leading = (bottom - top) / len(lines)
    for number, words in enumerate(lines):
        middle, half = top + (number + 0.5) * leading, FIELD_TYPE * leading / 2
        count = sum(map(len, words)) + len(words)
        pitch, x = min(2 * half * FIELD_PITCH, (right - left) / count), left
        for word in filter(None, words):
            chars = []
            for text in word:
                edges = upright((x, middle - half, x + max(pitch, 1), middle + half), -angle)
                chars.append(Char(text, 1.0, Box(*map(round, edges)), angle))
                x += pitch
            x += pitch
            yield Word(tuple(chars), 1.0, origin="pdf")
