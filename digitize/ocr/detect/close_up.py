"""An image of one word or line has no neighbours to stop short of. Sizes are in cores."""

from dataclasses import replace

import cv2
import numpy as np

from digitize.ocr.detect.detection import Detection
from digitize.ocr.prepare.frame import moved

#: An image of fewer rows than this holds a word or a line, most likely.
LOW_IMAGE = 200
#: An image no higher than this has room for one line, and slivers of those above and below.
ONE_LINE = 3.6
#: Such a sliver, or a loose matra, is no longer than this.
SLIVER = 3.0
#: An image no wider than this shows one word, whose stems can pass for a table's rules.
ONE_WORD = 12.0
#: A longer line is read this far beyond each of its ends.
REACH = 1.0


def as_close_up(found: Detection) -> Detection:
    """Any other page is given back as it is."""
    frame, (height, width) = found.frame, found.frame.pyramid[0].shape
    if not found.tracks or min(height, width) > ONE_WORD * frame.core * frame.zoom:
        return found
    main = max(found.tracks, key=lambda track: track.right - track.left)
    whole = moved(np.array([[0, 0, width, height]]), cv2.invertAffineTransform(frame.to_scan))
    left, top, right, bottom = whole[0].tolist()
    others = [track for track in found.tracks if track is not main]
    low = bottom - top < ONE_LINE * main.core
    if low and right - left < ONE_WORD * main.core:
        word = main.between(min(left, main.left), max(right, main.right))
        others = [track for track in others if track.length > SLIVER and not track.overlaps(word)]
        none = np.zeros((0, 4))
        return replace(found, tracks=[word, *others], level_rules=none, upright_rules=none)
    if others or len(found.upright_rules):
        return found
    reach = REACH * main.core
    return replace(found, tracks=[main.between(main.left - reach, main.right + reach)])
