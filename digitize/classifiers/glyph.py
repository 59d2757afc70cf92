"""The one normalization: any image of a character becomes a square of ink on nothing."""

import math
from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from digitize.arrays import Array

SIZE = 32
#: "box" fills the square with the ink's box. "gyration" centres the ink and scales it by its
#: radius of gyration, which rotation leaves alone. "none" takes glyphs that are framed already.
Framing = Literal["box", "gyration", "none"]
#: The longer side of the ink's box, in pixels.
BOX_SIDE = 28
#: And its radius of gyration.
GYRATION_RADIUS = 7.0
#: Finer pens are widened to about this many pixels, or they would fade when reduced.
LEAST_PEN = 2.0
#: An image with less contrast than this is empty.
FAINTEST = 24
#: This share of the way from paper to the darkest tone is grain.
GRAIN = 0.2
#: This share of the rest of the way is full ink.
FULL = 0.9
#: Ink is darker than this, out of 255.
INK = 90
#: For thinning, it is darker than this, out of 1.
THINNED_ABOVE = 0.4
#: Reduced by this factor, a pen may need widening.
MUCH_REDUCED = 1.4
#: Past this one, a glyph is halved first.
MOST_REDUCED = 4


def normalize(images: Iterable[Array], framing: Framing = "box", thin: bool = False) -> Array:
    """An array (count, SIZE, SIZE) from 0 to 1. Images may be dark on light or light on dark."""
    if framing == "none":
        glyphs = np.array(list(images), np.float32) / 255
    else:
        frame = _by_box if framing == "box" else _by_gyration
        blank = np.zeros((SIZE, SIZE))
        inks = map(ink_of, images)
        glyphs = np.array([frame(i) if cv2.countNonZero(i) else blank for i in inks], np.float32)
    if thin:
        from skimage.morphology import skeletonize

        glyphs = np.array([skeletonize(glyph > THINNED_ABOVE) for glyph in glyphs], np.float32)
    return glyphs.reshape(-1, SIZE, SIZE)


def is_empty(image: Array) -> bool:
    darkest, lightest, _, _ = cv2.minMaxLoc(image)
    return lightest - darkest < FAINTEST


def ink_of(image: Array) -> Array:
    """8-bit ink at full strength, with the paper's grain removed."""
    grey = (
        image
        if image.dtype == np.uint8
        else cv2.normalize(image.astype(np.float32), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    )
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    if lightest - darkest < FAINTEST:
        return np.zeros_like(grey)
    # Paper is most of the image and most of its rim; a tight crop can fool either alone.
    rim = cv2.mean(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))[0]
    on_light = rim + cv2.mean(grey)[0] > darkest + lightest
    paper, full = (lightest, darkest) if on_light else (darkest, lightest)
    paper += GRAIN * (full - paper)
    gain = 255 / (FULL * (full - paper))
    return cv2.addWeighted(grey, gain, grey, 0, -paper * gain)


def _by_box(ink: Array) -> Array:
    mask = (ink > INK).view(np.uint8)
    x, y, width, height = cv2.boundingRect(mask)
    longest, ink = max(width, height), ink[y : y + height, x : x + width]
    if longest > MUCH_REDUCED * BOX_SIDE:
        area = cv2.countNonZero(mask)
        pen = 2 * area / max(area - cv2.countNonZero(cv2.erode(mask, None)), 1)
        if (extra := round(LEAST_PEN * longest / BOX_SIDE - pen)) > 0:
            ink = cv2.dilate(np.pad(ink, (extra + 1) // 2), np.ones((extra + 1,) * 2, np.uint8))
    # Half way to square: hands differ in proportion, but a stroke is not a blot.
    across, down = (max(2, round(BOX_SIDE * math.sqrt(side / longest))) for side in (width, height))
    how = cv2.INTER_AREA if longest > BOX_SIDE else cv2.INTER_LINEAR
    small = cv2.resize(ink, (across, down), interpolation=how)
    glyph = np.zeros((SIZE, SIZE), np.float32)
    top, left = (SIZE - down) // 2, (SIZE - across) // 2
    glyph[top : top + down, left : left + across] = small
    glyph /= max(cv2.minMaxLoc(small)[1], 1)
    return glyph


def _by_gyration(ink: Array) -> Array:
    ink = ink.astype(np.float32) / 255
    while True:
        moments = cv2.moments(ink)
        radius = math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"] + 1 / 6)
        if radius < MOST_REDUCED * GYRATION_RADIUS:
            break
        ink = cv2.pyrDown(np.pad(ink, 4))
    # Framed at twice the size and then reduced, so that nothing is aliased.
    scale = 2 * GYRATION_RADIUS / radius
    x, y = (SIZE - 0.5 - scale * moments[name] / moments["m00"] for name in ("m10", "m01"))
    large = cv2.warpAffine(ink, np.array([[scale, 0, x], [0, scale, y]]), (2 * SIZE, 2 * SIZE))
    return cv2.resize(large, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
