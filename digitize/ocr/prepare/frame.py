"""A scan at several sizes, and the upright, straightened coordinates in which it is read.

Coordinates are continuous, with pixel (0, 0) covering the square from (0, 0) to (1, 1).
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array


class Pyramid:
    """A grey page at full size, half size and so on, each made when first needed."""

    def __init__(self, grey: Array) -> None:
        self._levels = [grey]

    def __getitem__(self, level: int) -> Array:
        while len(self._levels) <= level:
            last = self._levels[-1]
            if min(last.shape) > 1:
                even = last[: last.shape[0] // 2 * 2, : last.shape[1] // 2 * 2]
                last = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(last)
        return self._levels[level]


@dataclass(frozen=True)
class Frame:
    pyramid: Pyramid
    #: A 2 x 3 matrix from this frame's coordinates to the scan's.
    to_scan: Array
    #: The body text's core height.
    core: float
    #: How far the print is turned, and then tilted, in degrees counter-clockwise.
    rotation: int
    skew: float

    @property
    def zoom(self) -> float:
        """The scan's pixels in one of this frame's."""
        return math.hypot(self.to_scan[0, 0], self.to_scan[1, 0])


class Part:
    """What lies in a box of a frame, cut out of the scan to be looked at by itself."""

    def __init__(self, frame: Frame, box: Array) -> None:
        self.box, self.zoom = box, frame.zoom
        height, width = frame.pyramid[0].shape
        edges = moved(box[None], frame.to_scan)[0].astype(int)
        left, top = edges[:2].clip(0, (width - 1, height - 1))
        right, bottom = np.maximum(edges[2:], (left + 1, top + 1))
        self.pyramid = Pyramid(frame.pyramid[0][top:bottom, left:right])
        self._from_scan = cv2.invertAffineTransform(frame.to_scan)
        self._corner = np.array([[0, 0, left], [0, 0, top]])

    def to_frame(self, own: Frame) -> Array:
        """The 2 x 3 matrix from a frame of this part to the frame that it was cut from."""
        return self._from_scan @ np.vstack([own.to_scan + self._corner, (0, 0, 1)])


def turning(degrees: float) -> Array:
    """From level coordinates to those of print that is turned this far counter-clockwise."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def moved(boxes: Array, matrix: Array) -> Array:
    """The upright boxes round rows of left, top, right and bottom, under a 2 x 3 matrix."""
    (a, b, x), (c, d, y) = matrix.tolist()
    # Each new edge takes from the near edges what the matrix adds, and the rest from the far ones.
    near, far = ([pick(n, 0) for n in (a, c, b, d)] for pick in (max, min))
    weights = [near[:2] + far[:2], near[2:] + far[2:], far[:2] + near[:2], far[2:] + near[2:]]
    return boxes @ np.array(weights, float) + (x, y, x, y)
