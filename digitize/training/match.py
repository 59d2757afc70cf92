"""Real training strips: read a page, then pair what was read with its ground truth."""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from digitize import script
from digitize.ocr import strip
from digitize.ocr.recognize.alphabet import can_spell
from digitize.ocr.recognize.readings import Reading, ReadWord
from digitize.training.samples import Sample

#: How alike, out of 100, a reading and its truth must be.
LEAST_LIKENESS = 62
#: The same, where the truth is not broken into the printed lines.
LEAST_LIKENESS_IN_PART = 80
#: A shorter reading could match anywhere on a page.
LEAST_LENGTH = 7
#: A stretch with a larger share of wrong characters is probably paired with the wrong text.
MOST_ERRORS = 0.4
#: So is one whose length is out by more than this many characters.
LENGTH_SLACK = 2
#: The slack grows by one for every so many characters.
SLACK_EVERY = 12
#: Long lines are cut at word gaps into samples about this many columns wide.
SAMPLE_WIDTH = 150


def match(reading: Reading, target: str, doubt_above: float = 1.0) -> Iterator[Sample]:
    """The stretches of a reading that can be paired with its truth.

    Where the reading differs from the truth with more confidence than `doubt_above`, the truth
    is taken to be mistyped, and the stretch is left out.
    """
    words, run = reading.words, list[tuple[int, int, str]]()
    for start, end, text in _stretches(words, target):
        if _is_usable(words[start:end], text, doubt_above):
            run.append((start, end, _respace(words[start:end], text)))
            if words[end - 1].right - words[run[0][0]].left < SAMPLE_WIDTH * reading.strip.step:
                continue
        if run:
            yield _cut(reading, run)
            run = []
    if run:
        yield _cut(reading, run)


def paired(readings: list[Reading], truth: str) -> Iterator[tuple[Reading, str]]:
    """Each reading whose line can be found in a page's ground truth, with that line."""
    lines = [line for line in map(script.tidy, script.mend_visargas(truth).splitlines()) if line]
    for reading in readings:
        if target := lines[0] if len(lines) == len(readings) == 1 else _find(reading.text, lines):
            yield reading, target


def _find(text: str, truth: list[str]) -> str | None:
    if len(text) < LEAST_LENGTH:
        return text if text in truth else None
    if whole := process.extractOne(text, truth, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS):
        return whole[0]
    page = " ".join(truth)
    part = fuzz.partial_ratio_alignment(text, page, score_cutoff=LEAST_LIKENESS_IN_PART)
    if part is None or len(page) < len(text):
        return None
    start, end = page.rfind(" ", 0, part.dest_start + 1) + 1, page.find(" ", part.dest_end - 1)
    return page[start : end if end > 0 else None]


def _stretches(words: list[ReadWord], target: str) -> Iterator[tuple[int, int, str]]:
    """Runs of words between the spaces on which reading and truth agree, with their truth."""
    text, target = f" {' '.join(word.text for word in words)} ", f" {target} "
    anchors = [
        (text.count(" ", 0, block.a + offset), block.b + offset)
        for block in Levenshtein.editops(text, target).as_matching_blocks()
        for offset in range(block.size)
        if text[block.a + offset] == " "
    ]
    for (start, left), (end, right) in pairwise(anchors):
        yield start, end, target[left + 1 : right]


def _letters(text: str) -> str:
    return script.colons_to_visargas(text).replace(" ", "")


def _is_usable(words: list[ReadWord], text: str, doubt_above: float) -> bool:
    if not words or not text or not can_spell(text):
        return False
    read, true = _letters("".join(word.text for word in words)), _letters(text)
    if read == true:
        return True
    near = Levenshtein.distance(read, true) <= max(1, MOST_ERRORS * len(true))
    alike = abs(len(read) - len(true)) <= LENGTH_SLACK + len(true) // SLACK_EVERY
    return near and alike and min(word.confidence for word in words) <= doubt_above


def _respace(words: list[ReadWord], text: str) -> str:
    """Typists space punctuation as they like, so where only that differs, keep the image's."""
    read = " ".join(word.text for word in words)
    same = read.replace(" ", "") == text.replace(" ", "")
    return read if same and script.words(read) == script.words(text) else text


def _cut(reading: Reading, run: list[tuple[int, int, str]]) -> Sample:
    words, piece = reading.words, reading.strip
    first, end = run[0][0], run[-1][1]

    def column(before: int, side: int) -> int:
        left, right = piece.xs.searchsorted([words[before].right, words[before + 1].left]).tolist()
        middle = (left + right) // 2
        return int(
            max(middle, right - strip.FRAME) if side < 0 else min(middle, left + strip.FRAME)
        )

    left = column(first - 1, -1) if first else 0
    right = column(end - 1, 1) if end < len(words) else len(piece.xs)
    left = min(left, right - strip.FRAME)
    return Sample(
        piece.image[:, max(left, 0) : max(right, strip.FRAME)], " ".join(text for _, _, text in run)
    )
