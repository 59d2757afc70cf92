"""Light print on a dark ground, from a banner to a whole negative, made dark on light."""

import cv2
import numpy as np

from digitize.arrays import Array

#: Panels are looked for in a copy about this many pixels long.
THUMBNAIL = 900
#: A panel fills at least this much of the rectangle round it.
SQUARENESS = 0.85
#: The share of a panel that its print covers.
LEAST_PRINT, MOST_PRINT = 0.002, 0.42
#: Light parts thicker than this share of the panel are paper with a dark border, not print.
THICKEST_PRINT = 0.11
#: A ground darker than this can carry only light print.
BLACK = 90
#: Dark is this far or less from the darkest tone to the lightest.
DARK = 0.62
#: In the copy's pixels: the least side of a panel, and a patch of its ground that no print fills.
LEAST_PANEL, SOLID_PATCH = 10, (5, 9)
#: A ground's tones spread over less than this share of their distance from the print's.
EVEN_GROUND = 0.4


def positive(grey: Array) -> Array:
    step = max(1, round(max(grey.shape) / THUMBNAIL))
    small = np.ascontiguousarray(grey[::step, ::step])
    darkest, lightest, _, _ = cv2.minMaxLoc(small)
    dark = (small < darkest + DARK * (lightest - darkest)).view(np.uint8)
    solid = cv2.erode(dark, np.ones(SOLID_PATCH, np.uint8))
    if not solid.any():
        return grey
    result = grey
    for outline in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        window = np.s_[y : y + height, x : x + width]
        if min(width, height) < LEAST_PANEL or not solid[window].any():
            continue
        hull = cv2.convexHull(outline)
        inside = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), hull - (x, y), (1,))
        if _is_panel(outline, inside, dark[window], small[window]):
            result = result.copy() if result is grey else result
            part = result[y * step : (y + height) * step, x * step : (x + width) * step]
            within = cv2.resize(inside, part.shape[::-1], interpolation=cv2.INTER_NEAREST)
            _reverse(part, within, int(np.median(small[window][inside > 0])))
    return result


def _is_panel(outline: Array, inside: Array, dark: Array, grey: Array) -> bool:
    sides = cv2.minAreaRect(outline)[1]
    if cv2.contourArea(outline) < SQUARENESS * sides[0] * sides[1]:
        return False
    light = inside & (1 - dark)
    if not LEAST_PRINT < light.sum() / inside.sum() < MOST_PRINT:
        return False
    if cv2.distanceTransform(light, cv2.DIST_C, 3).max() > max(2, THICKEST_PRINT * min(sides)):
        return False
    # Print stands out from an even ground; a photograph's tones run into each other.
    low, middle, high = np.percentile(grey[(inside & dark) > 0], (25, 50, 75))
    return bool(high - low < EVEN_GROUND * (np.percentile(grey[light > 0], 75) - middle))


def _reverse(part: Array, within: Array, ground: int) -> None:
    tones = np.arange(256)
    contrast = abs(tones - ground) if ground > BLACK else np.maximum(tones - ground // 2, 0)
    table = np.clip(255 - contrast * 255 / max(255 - ground, ground), 0, 255).astype(np.uint8)
    # The rim is a blend of ground and paper, which would turn into a frame of ink.
    rim = cv2.morphologyEx(within, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    np.copyto(part, cv2.LUT(part, table), where=within > 0)
    part[rim > 0] = table[ground]
