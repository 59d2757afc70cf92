"""From the network's masks to the boxes of rules, pictures and turned print. Sizes are in cores."""

from typing import NamedTuple

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect import channels
from digitize.ocr.detect.connected import EDGE, extremes
from digitize.ocr.prepare.frame import turning

#: A shorter level stroke is a dash or a fraction's bar.
LEAST_LEVEL_RULE = 3.0
#: A shorter upright stroke is a danda or a bracket.
LEAST_UPRIGHT_RULE = 1.8
#: Anything narrower or lower is an ornament or a blot.
LEAST_PICTURE = 3.0
#: The least width and height of a word on its side.
LEAST_SIDEWAYS = (0.8, 2.5)
#: A rule's mask is this many pixels thicker than the rule, on each side.
RULE_HALO = 3


class Areas(NamedTuple):
    level_rules: Array
    upright_rules: Array
    pictures: Array
    sideways: Array


def find_areas(maps: Array, skew: float, core: float) -> Areas:
    marked = maps > EDGE
    level, upright, pictures, sideways = (
        _boxes(mask, skew)
        for mask in (
            marked[..., channels.LEVEL_RULE],
            marked[..., channels.UPRIGHT_RULE],
            marked[..., channels.PICTURE],
            marked[..., channels.TURNED_90] | marked[..., channels.TURNED_270],
        )
    )
    return Areas(
        _at_least(level, LEAST_LEVEL_RULE * core, 0) + np.array([0, 1, 0, -1]) * RULE_HALO,
        _at_least(upright, 0, LEAST_UPRIGHT_RULE * core) + np.array([1, 0, -1, 0]) * RULE_HALO,
        _at_least(pictures, LEAST_PICTURE * core, LEAST_PICTURE * core),
        _at_least(sideways, LEAST_SIDEWAYS[0] * core, LEAST_SIDEWAYS[1] * core),
    )


def _at_least(boxes: Array, width: float, height: float) -> Array:
    if not len(boxes):
        return boxes
    return boxes[(boxes[:, 2] - boxes[:, 0] > width) & (boxes[:, 3] - boxes[:, 1] > height)]


def _boxes(mask: Array, skew: float) -> Array:
    """The straightened boxes round each part of a mask of cells."""
    mask = np.ascontiguousarray(mask)
    if not len(at := np.flatnonzero(mask)):
        return np.zeros((0, 4))
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    centres = (np.array(np.divmod(at, mask.shape[1])[::-1]) + 0.5) * channels.CELL
    owners, half = labels.take(at) - 1, channels.CELL / 2
    (left, right), (top, bottom) = (
        extremes(values, owners, count - 1) for values in turning(skew).T @ centres
    )
    return np.column_stack([left - half, top - half, right + half, bottom + half])
