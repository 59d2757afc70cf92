"""What befalls a printed page: dirt, stamps, spoiled lines, and whatever lies round it."""

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.training.detector.canvas import Canvas, window
from digitize.training.detector.draft import Draft
from digitize.training.detector.font import Font
from digitize.training.detector.labels import SIDE, Box, Flag
from digitize.training.detector.pictures import part_of_photo


def surround(draft: Draft, leaf: Box) -> None:
    """A scanner's lid, a table top or the edges of other leaves."""
    (left, top, right, bottom), rng, ground = leaf, draft.rng, draft.canvas.ground
    plain = rng.choice((0, 20, rng.randint(0, 230)))
    ground[:] = part_of_photo(draft, ground.shape) if draft.chance(0.35) else plain
    for n in range(rng.choice((0, 0, 8)), -1, -1):
        x0, x1 = left - 3 * n, right + 3 * n
        corners = draft.numbers.normal([[x0, top], [x1, top], [x1, bottom], [x0, bottom]], 2)
        tone = rng.randint(120, 250) if n else 255
        cv2.fillPoly(ground, [corners.astype(np.int32)], (tone,), cv2.LINE_AA)


def spoil_lines(draft: Draft) -> None:
    """Smear, blot, fade or cut some lines. They are still lines, to be reported if unreadable."""
    rng, canvas, share = draft.rng, draft.canvas, draft.rng.uniform(0.1, 0.5)
    for left, y, right, foot in canvas.lines:
        core = foot - y
        if right - left < 5 * core or not draft.chance(share):
            continue
        if draft.chance(0.3):
            left, right = sorted((rng.uniform(left, right), rng.choice((left, right))))
        box = left - 3, y - 0.4 * core, right + 3, foot + 0.4 * core
        if min((ink := canvas.ink[window(box)]).shape) > 2:
            ink[:] = _spoiled(draft, ink, core)
            canvas.flag(box, Flag.TINTED)


def _spoiled(draft: Draft, ink: Array, core: float) -> Array:
    rng, kind = draft.rng, draft.rng.random()
    if kind < 0.25:
        blurred = cv2.GaussianBlur(ink.copy(), (0, 0), core * rng.uniform(0.1, 0.55))
        return cv2.convertScaleAbs(blurred, alpha=rng.choice((1, rng.uniform(1, 2))))
    if kind < 0.45:
        dragged = cv2.blur(ink.copy(), (2 + int(core * rng.uniform(0.4, 3)), rng.randint(1, 2)))
        return cv2.convertScaleAbs(dragged, alpha=rng.choice((1, rng.uniform(1, 1.8))))
    if kind < 0.52:
        return cv2.dilate(ink, np.ones((2 + int(core * rng.uniform(0, 0.3)),) * 2, np.uint8))
    if kind < 0.75:
        patchy = 1 + rng.uniform(0, 0.6) * draft.field(ink.shape, rng.choice((1.5, 4, 20)))
        return (ink * rng.uniform(0.12, 0.4) * patchy.clip(0, 2)).astype(np.uint8)
    depths, cut = np.linspace(-0.4, 1.4, len(ink))[:, None], rng.uniform(0.25, 0.7)
    return ink * rng.choice((depths > cut, depths < cut, abs(depths - cut) > 0.25))


def dirt(draft: Draft) -> None:
    rng, marks = draft.rng, np.zeros((SIDE, SIDE), np.uint8)
    for _ in range(rng.choice((0, 0, 0, 5, 30, 200, 800))):
        size = rng.choice((0, 0, 0, 1, 1, 2)) + 4 * draft.chance(0.01)
        at, axes = (rng.randrange(SIDE), rng.randrange(SIDE)), (size, rng.randint(0, size + 1))
        tone = (rng.randint(60, 255),)
        cv2.ellipse(marks, at, axes, rng.uniform(0, 180), 0, 360, tone, -1, cv2.LINE_AA)
    for _ in range(rng.choice((0,) * 8 + (1, 3))):  # Pen strokes, signatures and creases.
        start = draft.numbers.uniform(0, SIDE, 2)
        curve = draft.stroke(start, 40, rng.choice((0.02, 0.2, 0.9)), rng.uniform(1, 9))
        cv2.polylines(
            marks, [curve], False, (rng.randint(60, 230),), rng.randint(1, 2), cv2.LINE_AA
        )
    if draft.chance(0.12):
        marks = cv2.max(marks, _overprint(draft, stamp=draft.chance(0.5)))
    draft.canvas.ground = cv2.multiply(draft.canvas.ground, 255 - marks, scale=1 / 255)


def _overprint(draft: Draft, stamp: bool) -> Array:
    """A stamp or a watermark, at an angle."""
    rng, sheet, middle = draft.rng, Canvas(SIDE, SIDE), SIDE // 2
    font = Font(rng, draft.body.type, rng.uniform(5, 10) if stamp else rng.uniform(25, 70))
    for row in (-2, 0, 2) if stamp else (0,):
        words = font.fill(9 * font.core if stamp else SIDE - 60)
        sheet.write(font, words, middle - font.measure(words) / 2, middle + (row - 0.5) * font.core)
    for cores in (6, 7) * stamp:
        radius = round(cores * font.core)
        cv2.circle(sheet.ink, (middle, middle), radius, (255,), rng.randint(1, 2), cv2.LINE_AA)
    angle = rng.choice((-1, 1, 1)) * rng.uniform(25, 60)
    matrix = cv2.getRotationMatrix2D((middle, middle), angle, 1)
    matrix[:, 2] += draft.numbers.uniform(-200, 200, 2)
    strength = rng.uniform(0.3, 0.8) if stamp else rng.uniform(0.08, 0.4)
    return cv2.convertScaleAbs(cv2.warpAffine(sheet.ink, matrix, (SIDE, SIDE)), alpha=strength)
