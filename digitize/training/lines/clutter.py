"""What else lies in a line's strip: neighbours, rules, tints, watermarks and pictures."""

import random

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.training import wear
from digitize.training.lines.ink import BASELINE, CORE, HEADER, HEIGHT


def open_header(rng: random.Random, ink: Array) -> None:
    """Typewriters and worn type leave gaps in the header line between letters."""
    bare = ink[HEADER + CORE // 4 : BASELINE].max(axis=0) < 0.3
    share, widest = rng.uniform(0.3, 1), rng.choice((3, 3, 6))
    for x in np.flatnonzero(bare[1:] & ~bare[:-1]) + 2:
        if rng.random() < share:
            ink[HEADER - 4 : HEADER + 5, x : x + rng.randint(1, widest)] = 0


def between_lines(rng: random.Random, ink: Array, neighbour: Array) -> Array:
    for side in (-1, 1):
        pitch = round(rng.uniform(1.7, 2.3) * CORE)
        other = np.roll(neighbour, side * pitch, axis=0)
        other[slice(pitch) if side > 0 else slice(-pitch, None)] = 0
        columns = (np.arange(ink.shape[1]) + rng.randrange(999)) % other.shape[1]
        ink = np.maximum(ink, other[:, columns] * (rng.random() < 0.8))
    return ink


def ruled(rng: random.Random, ink: Array) -> Array:
    kind, width = rng.random(), ink.shape[1]
    if kind < 0.05:  # The rule of a box or table.
        row = round(rng.choice((BASELINE + CORE * 0.45, HEADER - CORE * 0.65)) + rng.gauss(0, 3))
        ink[row : row + rng.randint(1, 3)] = 1
    elif kind < 0.11:  # A close underline, printed or by pen, of all the line or part of it.
        ys = wear.noise(rng, (1, width), 30)[0] * rng.choice((0, 0, 2.5))
        points = np.stack([np.arange(width), ys + BASELINE + CORE * rng.uniform(0.05, 0.4)], 1)
        if rng.random() < 0.3:
            points = points[rng.randrange(width) // 2 :][: 1 + rng.randint(width // 3, width)]
        cv2.polylines(ink, [points.astype(np.int32)], False, (1,), rng.randint(1, 3))
    elif kind < 0.125:  # A cell's or a frame's side, which is no danda.
        side = np.zeros((HEIGHT, rng.randint(6, CORE)), np.float32)
        side[:, : rng.randint(1, 4)] = 1
        ink = np.hstack([side, ink] if rng.random() < 0.5 else [ink, side[:, ::-1]])
    return ink


def on_ruled_paper(rng: random.Random, ink: Array) -> Array:
    """An exercise book's line, or a form's dotted one."""
    row = round(HEADER + CORE * rng.choice((rng.gauss(0, 0.1), *[rng.uniform(0.9, 1.5)] * 2)))
    pitch = rng.choice((1, 1, rng.randint(4, 9)))
    line = (np.arange(ink.shape[1]) % pitch < max(2, pitch * rng.uniform(0.3, 0.7))).astype("f4")
    ink[row : row + 2] = np.maximum(ink[row : row + 2], line * rng.uniform(0.2, 0.9))
    return ink


def on_background(rng: random.Random, ink: Array) -> Array:
    kind = rng.random()
    if kind > 0.1:
        return ink
    rows, columns = np.indices(ink.shape, np.float32)
    if kind < 0.015:  # A dot-matrix printer.
        turn = 2 * np.pi / rng.uniform(2.8, 4.2)
        dots = np.clip(0.9 + np.cos(rows * turn) + 0.6 * np.cos(columns * turn), 0, 1)
        return cv2.dilate(ink, np.ones((2, 2), np.uint8)) * dots
    if kind < 0.035:  # A halftone tint.
        turn = 2 * np.pi / rng.uniform(4, 9)
        behind = np.clip(
            np.cos((rows + columns) * turn) + np.cos((rows - columns) * turn) - 0.7, 0, 1
        )
        return np.maximum(ink, behind * rng.uniform(0.2, 0.8))
    if kind < 0.085:  # A watermark, a stamp or a stain.
        field = abs(wear.noise(rng, ink.shape, rng.choice((8, 15, 30))))
        behind = np.clip((rng.uniform(0.1, 0.5) - field) * 20, 0, 1)
        return np.maximum(ink, behind * rng.uniform(0.15, 0.55))
    dryness = 0.3 * wear.noise(rng, ink.shape, rng.choice((2.5, 8, 30)))  # A worn ribbon.
    return ink * np.clip(0.75 + dryness, 0.25, 1)


def picture(rng: random.Random) -> Array:
    """Ink whose right reading is nothing."""
    shape, kind = (HEIGHT, rng.randint(CORE, 8 * CORE)), rng.random()
    ink = np.zeros(shape, np.float32)
    if kind < 0.4:  # Halftones, foliage and stains.
        field = wear.noise(rng, shape, rng.choice((1.5, 2.5, 4, 8)))
        field = field + wear.noise(rng, shape, 30) * rng.random()
        field = 0.3 - abs(field) if rng.random() < 0.3 else field - rng.uniform(-0.8, 1.6)
        ink = np.clip(field * rng.uniform(0.5, 6), 0, 1)
    elif kind < 0.5:  # Rules.
        for _ in range(rng.randint(1, 2)):
            row = rng.randint(HEADER - 4, BASELINE)
            ink[row : row + rng.randint(1, 9)] = 1
        return np.tile(ink, 2 + 3 * CORE // shape[1])
    for _ in range(rng.randint(0 if kind < 0.4 else 3, 14)):  # Drawings and hatching.
        point = np.array([rng.uniform(0, shape[1]), rng.uniform(0, HEIGHT)])
        turns = rng.uniform(0, 7) + np.cumsum(wear.noise(rng, (1, 24), 2.5)) * rng.random() / 2
        steps = np.stack([np.cos(turns), np.sin(turns)], 1) * rng.uniform(1, 5)
        curve, thickness = point + np.cumsum(steps, 0), rng.randint(1, 4)
        for copy in range(rng.choice((1, 1, 1, 5))):
            cv2.polylines(ink, [(curve + copy * 6).astype(np.int32)], False, (1,), thickness)
    return ink
