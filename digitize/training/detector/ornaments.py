"""What a printer puts round text: ornaments, frames, dividers and tints."""

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.training.detector.canvas import window
from digitize.training.detector.draft import Draft
from digitize.training.detector.labels import Box, Flag
from digitize.training.detector.pictures import part_of_photo


def ornaments(draft: Draft, box: Box) -> None:
    """A row of one ornament."""
    rows, columns = window(box)
    height, width = draft.canvas.ground[rows, columns].shape
    if min(height, width) >= 3:
        sign = _motif(draft, height)
        row = np.tile(sign, (1, width // sign.shape[1] + 1))[:, :width]
        draft.canvas.paste(row, columns.start, rows.start)


def _motif(draft: Draft, height: int) -> Array:
    rng, kind = draft.rng, draft.rng.random()
    size = max(2, round(height * rng.uniform(0.7, 1.4))), height
    if kind < 0.25:  # A band of stripes or checks.
        tile = draft.numbers.integers(
            0, 256, (rng.choice((1, 1, 2, 3)), rng.randint(2, 4)), np.uint8
        )
        return cv2.resize(tile, (rng.randint(2, height + 2), height), interpolation=cv2.INTER_AREA)
    if kind < 0.6 or not draft.stock.ornaments:  # A scrap of a picture, and its reflection.
        scrap = part_of_photo(draft, (32, 40))
        scrap = (
            cv2.Canny(scrap, 80, 200) if draft.chance(0.6) else cv2.inRange(scrap, 0, scrap.mean())
        )
        scrap = cv2.resize(scrap, size, interpolation=cv2.INTER_AREA)
        sign = cv2.convertScaleAbs(np.hstack([scrap, scrap[:, ::-1]]), alpha=1.5)
    else:
        sign = cv2.resize(rng.choice(draft.stock.ornaments), size, interpolation=cv2.INTER_AREA)
    return np.pad(sign, ((0, 0), (0, rng.choice((0, 1, height)))))


def frame(draft: Draft, box: Box) -> None:
    if draft.chance(0.7):
        draft.canvas.outline(box, draft.pen())
        return
    left, top, right, bottom = map(round, box)
    size = max(3, round(draft.core * draft.rng.uniform(0.7, 1.6)))
    sign = _motif(draft, size)
    for x in range(left, right, sign.shape[1]):
        for y in (top - size, bottom):
            draft.canvas.paste(sign, x, y)
    for y in range(top, bottom, sign.shape[1]):
        for x in (left - size, right):
            draft.canvas.paste(sign.T, x, y)


def divider(draft: Draft, box: Box) -> float:
    (left, top, right, _), rng = box, draft.rng
    inset, height = (right - left) * rng.choice((0, 0.2, 0.4)), draft.core * rng.uniform(1, 2.5)
    if draft.chance(0.65):
        ornaments(draft, (left + inset, top + 2, right - inset, top + height))
    else:
        for y in (top + height / 2, top + height / 2 + 3)[: rng.randint(1, 2)]:
            draft.canvas.rule((left + inset, y, right - inset, y), draft.pen())
    return top + height + 2


def tint(draft: Draft, box: Box, dark: bool) -> None:
    rng, canvas = draft.rng, draft.canvas
    if not (ground := canvas.ground[window(box)]).size:
        return
    tone = rng.randint(0, 165) if dark else rng.randint(120, 240)
    if draft.chance(0.12):
        texture = (part_of_photo(draft, ground.shape) - 128.0) * rng.uniform(0.2, 0.5)
    else:
        strength = draft.chance(0.25) * rng.uniform(5, 28)
        texture = strength * draft.field(ground.shape, rng.choice((1, 1.5, 3, 60)))
    ground[:] = np.clip(tone + texture, 0, 255)
    colours = (255, 255, rng.randint(tone + 90, 255)) if dark else (0, rng.randint(0, tone - 100))
    canvas.colour[window(box)] = rng.choice(colours)
    canvas.flag(box, Flag.TINTED | Flag.LIGHT * dark)
