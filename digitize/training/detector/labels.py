"""The truth of a training page: at half size, a header line's y, a core, and flags."""

from enum import IntEnum

import cv2
import numpy as np

from digitize.arrays import Array

#: Training pages are squares of this many pixels.
SIDE = 640
#: The labels hold the header line's y and the core in these parts of a pixel.
Y_UNIT, CORE_UNIT = 16, 64
#: In cores: a gap wider than this may or may not end a line.
GAP_DOUBT = 2.2
#: And one wider than this does.
GAP_BREAK = 3.0

Box = tuple[float, float, float, float]


class Flag(IntEnum):
    PICTURE = 1
    LEVEL_RULE = 2
    UPRIGHT_RULE = 4
    LIGHT = 8
    #: Takes two bits: quarter turns counter-clockwise.
    TURN = 16
    #: Either answer is right here.
    DOUBT = 64
    #: Round a lone word or sign, which counts for more.
    SHORT = 128
    #: A real scan, where only lines are known.
    REAL = 256
    #: Print that a threshold would wipe out: on a tint, or faded.
    TINTED = 512


def end_reach(core: float) -> float:
    """How many pixels a line's label reaches beyond its ink, at each end."""
    return 1.2 + 0.08 * core


def half_height(core: float) -> float:
    """How many pixels it reaches above and below the core's middle."""
    return max(0.6 * core, 2.9)


def turned(labels: Array, turns: int) -> Array:
    """Text on its side is no line, and text on its head may pass for one."""
    _, core, flags = np.rot90(labels, turns, (1, 2))
    text = cv2.dilate((core > 0).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    if turns % 2:
        level, upright = flags & Flag.LEVEL_RULE, flags & Flag.UPRIGHT_RULE
        flags = flags - level - upright + (level << 1) + (upright >> 1)
    flags = flags & ~Flag.SHORT | text * (Flag.TURN * turns)
    return np.stack([0 * core, 0 * core, flags]).astype(np.int16)
