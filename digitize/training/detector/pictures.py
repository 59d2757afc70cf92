"""Photographs, drawings and codes: ink from 0 to 1 in which there is no text to find."""

from collections.abc import Callable

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.training.detector.canvas import window
from digitize.training.detector.draft import Draft
from digitize.training.detector.labels import SIDE, Box, Flag

Shape = tuple[int, ...]
Maker = Callable[[Draft, Shape], Array]


def paint(draft: Draft, box: Box, maker: Maker | None = None, shaped: float = 0.25) -> None:
    """Fill the box with some picture, which has this chance of not being square."""
    canvas = draft.canvas
    shape = canvas.ground[window(box)].shape
    if min(shape) < 4:
        return
    maker = maker or draft.rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]
    ink = maker(draft, shape)
    whole = maker is photograph
    if maker not in (code, chart) and draft.chance(shaped):
        ink, whole = _rounded(draft, ink), False
    canvas.ground[window(box)] = 255 - 255 * ink.clip(0, 1)
    if (flags := canvas.labels[2][window(box, 2)]).size:
        drawn = ((ink > 0.08) | whole).astype(np.uint8) * 255
        drawn = cv2.resize(drawn, flags.shape[::-1], interpolation=cv2.INTER_AREA)
        closed = cv2.morphologyEx(drawn, cv2.MORPH_CLOSE, np.ones((25, 25), np.uint8))
        flags[closed > 0] |= int(Flag.PICTURE)
    if maker in (drawing, edges, photograph) and draft.chance(0.3):
        _label(draft, window(box), shape)


def part_of_photo(draft: Draft, shape: Shape) -> Array:
    rng = draft.rng
    photo = np.rot90(rng.choice(draft.stock.photos), rng.choice((0, 0, 0, 1, 2)))
    y, x = (rng.randrange(side // 2) for side in photo.shape)
    height, width = (rng.randint(side // 5, side) for side in photo.shape)
    part = photo[y : y + height, x : x + width][:, :: rng.choice((1, -1))]
    how = cv2.INTER_AREA if len(part) > shape[0] else cv2.INTER_LINEAR
    return cv2.resize(part, shape[::-1], interpolation=how)


def photograph(draft: Draft, shape: Shape) -> Array:
    rng, photo = draft.rng, part_of_photo(draft, shape)
    if draft.chance(0.4):  # Two photographs make many more.
        front = draft.field(shape, 10 + min(shape) / 2) > 0
        photo = np.where(front, photo, 255 - part_of_photo(draft, shape) // rng.choice((1, 4)))
    tones = cv2.normalize(photo, None, 0, 1, cv2.NORM_MINMAX, cv2.CV_32F).clip(0, 1)
    ink = 1 - tones ** rng.uniform(0.4, 1.8)
    if draft.chance(0.25):  # A halftone screen.
        turn = rng.uniform(1.2, 2.8)
        screen = np.outer(np.cos(np.arange(shape[0]) * turn), np.cos(np.arange(shape[1]) * turn))
        grain = rng.choice((screen, draft.field(shape, 1)))
        ink = 0.5 + (ink - 0.5 + 0.3 * grain) * rng.uniform(1, 4)
    return ink


def cartoon(draft: Draft, shape: Shape) -> Array:
    rng = draft.rng
    areas = cv2.medianBlur(part_of_photo(draft, shape), rng.choice((3, 5))) // rng.randint(30, 70)
    outlines = cv2.morphologyEx(areas, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    tones = draft.numbers.random(9, np.float32) ** 2
    return np.maximum(tones[areas], outlines * np.float32(rng.uniform(0.3, 1)))


def edges(draft: Draft, shape: Shape) -> Array:
    low, larger = draft.rng.randint(20, 90), tuple(side * 3 // 2 for side in shape)
    lines = cv2.Canny(part_of_photo(draft, larger), low, 2 * low)
    lines = cv2.resize(lines, shape[::-1], interpolation=cv2.INTER_AREA)
    return lines * np.float32(draft.rng.uniform(1, 2.5) / 255)


def texture(draft: Draft, shape: Shape) -> Array:
    rng = draft.rng
    field = draft.field(shape, rng.choice((1, 2, 3, 5, 9))) + draft.field(shape, 40) * rng.random()
    if draft.chance(0.3):
        return 0.5 + field * rng.uniform(0.1, 0.35)
    shaped = 0.3 - abs(field) if draft.chance(0.5) else field - rng.uniform(-0.5, 1.2)
    return shaped * rng.uniform(1, 6)


def code(draft: Draft, shape: Shape) -> Array:
    """A bar code or a QR code."""
    bars, side = draft.chance(0.4), draft.rng.randint(30, 110)
    marks = (draft.numbers.random((1, 70) if bars else (25, 25)) < 0.5).astype(np.float32)
    for y, x in () if bars else ((0, 0), (0, 18), (18, 0)):
        marks[y : y + 7, x : x + 7] = np.pad(np.pad(np.ones((3, 3)), 1), 1, constant_values=1)
    size = (2 * side, side // 2) if bars else (side, side)
    marks = cv2.resize(marks, size, interpolation=cv2.INTER_AREA)[: shape[0], : shape[1]]
    return np.pad(marks, [(0, full - part) for full, part in zip(shape, marks.shape, strict=True)])


def chart(draft: Draft, shape: Shape) -> Array:
    rng, drawn = draft.rng, np.zeros(shape, np.uint8)
    for x in range(0, shape[1] - 9, 14):
        top, tone = rng.randrange(shape[0]), rng.randint(80, 255)
        cv2.rectangle(drawn, (x, top), (x + 9, shape[0] - 1), (tone,), rng.choice((1, -1, -1)))
    return drawn / np.float32(255)


def drawing(draft: Draft, shape: Shape) -> Array:
    rng, drawn = draft.rng, np.zeros(shape, np.uint8)
    for _ in range(rng.randint(3, 25)):
        at, pen = (rng.randrange(shape[1]), rng.randrange(shape[0])), rng.choice((1, 1, 1, 2))
        if draft.chance(0.25):
            axes = rng.randint(3, 70), rng.randint(3, 70)
            cv2.ellipse(drawn, at, axes, 0, 0, 360, (255,), pen, cv2.LINE_AA)
        else:
            curve = draft.stroke(np.array(at), 30, rng.choice((0, 0.2, 0.6)), rng.uniform(1, 6))
            hatching = [curve + 3 * copy for copy in range(rng.choice((1, 1, 1, 6)))]
            cv2.polylines(drawn, hatching, False, (255,), pen, cv2.LINE_AA)
    return drawn / np.float32(255)


_WEIGHTS: dict[Maker, float] = {
    photograph: 6, cartoon: 2.5, edges: 2, texture: 1.5, drawing: 2.5, chart: 0.8, code: 0.7,
}  # fmt: skip


def _rounded(draft: Draft, ink: Array) -> Array:
    """Round or ragged, and perhaps symmetrical, as an emblem is."""
    height, width = ink.shape
    radius = np.hypot(np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width))
    radius += draft.rng.choice((0, 0.15)) * draft.field(ink.shape, 4 + min(ink.shape) / 5)
    ink = np.maximum(ink * (radius < 1), (abs(radius - 0.95) < 0.04) * draft.chance(0.3))
    return np.maximum(ink, ink[:, ::-1] * draft.chance(0.4))


def _label(draft: Draft, place: tuple[slice, slice], shape: Shape) -> None:
    """Words within a picture, on clear ground."""
    rng, canvas, font = draft.rng, draft.canvas, draft.font(draft.rng.uniform(0.7, 1.5))
    y, bottom = place[0].start, min(place[0].stop - 2 * font.core, SIDE)
    while (y := y + font.core * rng.uniform(2.5, 9)) < bottom:
        words = (
            [font.number()] if draft.chance(0.4) else font.fill(shape[1] * rng.uniform(0.1, 0.6))
        )
        if words and font.measure(words) < shape[1]:
            x = place[1].start + rng.uniform(0, shape[1] - font.measure(words))
            end = canvas.write(font, words, x, y)
            clear = window((x - 3, y - font.core / 2, end + 3, y + 1.5 * font.core))
            canvas.ground[clear] = 255 - (255 - canvas.ground[clear]) // 6
