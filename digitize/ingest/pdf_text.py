"""A PDF page's own words, and which of them can be seen."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from pypdfium2 import raw

from digitize.arrays import Array
from digitize.ingest.pdf_drawing import Drawing
from digitize.ingest.pdf_glyphs import Mark, marks_by_word
from digitize.ingest.pdf_shown import to_pixels
from digitize.ingest.text import Glyph, TextWord
from digitize.page import Box

#: A raised character stands at least this many ems above its word's baseline.
LEAST_RISE = 0.15
#: And is at most this large.
LARGEST_RAISED = 0.85
#: What shows is found with the page drawn so that small type is this many pixels to the em.
COMPARED_AT = 20
#: A glyph shows where it changes the tone by this much.
SEEN_CHANGE = 40
#: It must do so within this share of its box from every side, or something covers that side.
SIDE = 0.4


class PdfText:
    def __init__(self, drawing: Drawing, width: int, height: int) -> None:
        self._drawing, self._size = drawing, (width, height)
        groups = marks_by_word(drawing.page, drawing.shown, to_pixels(drawing.page, width, height))
        self._marks_of = {_word(marks): marks for marks in groups if marks[0].run.angle is not None}
        #: All but those that slant, or are drawn as invisible.
        self.words = list(self._marks_of)

    def showing(self, words: Sequence[TextWord]) -> list[TextWord]:
        """Draw the page with and without these words, and see whose every glyph makes a change."""
        inside = Box(0, 0, *self._size)
        words = [word for word in words if Box.around([word.box, inside]) == inside]
        if not words:
            return []
        marks = [mark for word in words for mark in self._marks_of[word]]
        scale = min(1, COMPARED_AT / np.quantile([mark.run.em for mark in marks], 0.05))
        size = math.ceil(self._size[0] * scale), math.ceil(self._size[1] * scale)
        edges = np.array([mark.ink for mark in marks]) / (self._size * 2) * (size * 2)
        boxes = np.hstack([np.floor(edges[:, :2]), np.floor(edges[:, 2:]) + 1]).astype(int)
        part = (*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist())
        runs = [handle for run in {mark.run for mark in marks} for handle in run.handles]
        modes = [raw.FPDFTextObj_GetTextRenderMode(run) for run in runs]
        before = self._drawing.part(size, part)
        for run in runs:
            raw.FPDFTextObj_SetTextRenderMode(run, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        changed = cv2.absdiff(before, self._drawing.part(size, part)) > SEEN_CHANGE
        for run, mode in zip(runs, modes, strict=True):
            raw.FPDFTextObj_SetTextRenderMode(run, mode)
        letters = np.array([_has_a_waist(mark) for mark in marks])
        seen = _seen(changed, boxes - part[:2] * 2, letters)
        starts = np.cumsum([0] + [len(word.glyphs) for word in words[:-1]])
        whole = np.logical_and.reduceat(seen, starts)
        return [word for word, shows in zip(words, whole, strict=True) if shows]


def _word(marks: list[Mark]) -> TextWord:
    main = max((mark.run for mark in marks), key=lambda run: run.em)
    glyphs = tuple(
        Glyph(
            text,
            run.font,
            Box(int(left), int(top), int(right) + 1, int(bottom) + 1),
            run.em < LARGEST_RAISED * main.em
            and main.baseline - run.baseline > LEAST_RISE * main.em,
        )
        for text, run, (left, top, right, bottom), *_ in marks
    )
    return TextWord(glyphs, Box.around([glyph.box for glyph in glyphs]), main.angle or 0)


def _has_a_waist(mark: Mark) -> bool:
    """Whether it surely has ink at half its height, as a colon or an eyelash ra has not."""
    return mark.text.isascii() and mark.text.isalnum() and not mark.run.stated


def _seen(changed: Array, boxes: Array, letters: Array) -> Array:
    """Whether each box has a change near each of its sides; and, for a letter, across its waist."""
    sums = cv2.integral(changed.view(np.uint8))

    def any_in(left: Array, top: Array, right: Array, bottom: Array) -> Array:
        return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0

    left, top, right, bottom = boxes.T
    # A box is rounded outwards, so the pixel along its edge may be all but empty.
    across, down = (
        np.minimum(np.ceil(SIDE * side).astype(int) + 1, side)
        for side in (right - left, bottom - top)
    )
    third = (bottom - top) // 3
    return (
        any_in(left, top, left + across, bottom)
        & any_in(right - across, top, right, bottom)
        & any_in(left, top, right, top + down)
        & any_in(left, bottom - down, right, bottom)
        & (any_in(left, top + third, right, bottom - third) | ~letters)
    )
