"""The geometry of a strip: a line of print, straightened and scaled for the line network.

A strip is 8-bit ink on nothing: paper is 0 and full ink is 255.
"""

import cv2

from digitize.arrays import Array

HEIGHT = 40
#: The row of the header line's middle.
HEADER = 12
#: Rows from the header line to the baseline.
CORE = 16
BASELINE = HEADER + CORE
#: The rows where the header line's own thickness begins, and has ended.
OVER_HEADER, UNDER_HEADER = HEADER - 2, HEADER + 3
#: A pixel darker than this is ink.
INK = 100
#: The network looks at columns in frames this wide, and gives two labels for each.
FRAME = 4
STEP = FRAME // 2


def rescaled(image: Array, across: float, down: float = 1) -> Array:
    """For a network with another geometry, in training and in use alike."""
    return cv2.resize(image, None, fx=across, fy=down, interpolation=cv2.INTER_CUBIC)
