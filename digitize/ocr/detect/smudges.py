"""Ink that lies like a line and belongs to none: a net under the network. Sizes are in cores."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import MATRA_REACH, Track
from digitize.ocr.prepare.binarize import flatten
from digitize.ocr.prepare.frame import Frame

#: The page is looked at with this many pixels to a core.
GRAIN = 3
#: Only the text area is searched, and this far above and below it.
BEYOND = 5.0
#: Anything dark that is wider than this both ways is paper.
PAPER_REACH = 4
#: A smudge has this share of the ink of a line that was read. Show-through and leaders have less.
LEAST_INK = 0.3
#: It is at least this long.
LEAST_LENGTH = 5
#: It fills this share of its box, as a drawing does not.
LEAST_FILL = 0.45
#: Its ink varies along it by this share, as that of a printed bar does not.
LEAST_VARIATION = 0.08
#: A rule this long is no part of one.
SURE_RULE = 15
#: It lies at least this far from any line above or below. A tint or frame lies closer.
LEAST_PITCH = 1.4
#: And this far from a line in its row. Leaders and banners lie closer.
LEAST_GAP = 2.0
#: A taller smudge is several lines, about this far apart.
LINE_PITCH = 2.2


def find_smudges(found: Detection, lines: list[Track]) -> list[Track]:
    """`lines` are those that were read."""
    long = [line for line in lines if line.length > LEAST_LENGTH and not line.turn]
    if not long:
        return []
    core, boxes = found.frame.core, np.array([line.box for line in lines])
    margin, step = np.array([1, BEYOND]) * core, core / GRAIN
    corner = boxes[:, :2].min(axis=0) - margin
    size = ((boxes[:, 2:].max(axis=0) + margin - corner) / step).astype(int)
    ink = flatten(_reduced(found.frame, corner, step, size), PAPER_REACH * GRAIN + 1)
    taken = np.zeros_like(ink)
    for line in lines:
        middles = (np.column_stack([line.xs, line.ys + line.core / 2]) - corner) / step
        pen = (PAPER_REACH if line.light else 1 + MATRA_REACH) * line.core / step
        cv2.polylines(taken, [middles.astype(np.int32)], False, (1,), math.ceil(pen))
    least = LEAST_INK * cv2.mean(ink, taken)[0]
    height, width = found.frame.pyramid[0].shape
    rim = np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]])
    rim = (rim @ cv2.invertAffineTransform(found.frame.to_scan).T - corner) / step
    cv2.polylines(taken, [rim.astype(np.int32)], True, (1,), PAPER_REACH * GRAIN)
    for box in _known(found):
        start, end = ((box.reshape(2, 2) - corner) / step).astype(int).tolist()
        cv2.rectangle(taken, start, end, (1,), cv2.FILLED)
    mask = ((cv2.blur(ink, (2 * GRAIN + 1, 1)) > least) & (taken == 0)).view(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, LEAST_LENGTH * GRAIN), np.uint8))
    areas = (np.reshape(box, (2, 2)) * step + corner for box in _line_like(mask, ink))
    smudges = (track for area in areas for track in _as_lines(area, core))
    return [smudge for smudge in smudges if not any(_lies_along(smudge, line) for line in long)]


def _reduced(frame: Frame, corner: Array, step: float, size: Array) -> Array:
    level, (x, y) = max(0, round(math.log2(step * frame.zoom))), corner + step / 2
    matrix = frame.to_scan @ [[step, 0, x], [0, step, y], [0, 0, 1]] / 2**level
    matrix[:, 2] -= 0.5
    how = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return cv2.warpAffine(
        frame.pyramid[level], matrix, size.tolist(), None, how, cv2.BORDER_REPLICATE
    )


def _known(found: Detection) -> Array:
    """Pictures and rules, less the low or short ones that a smeared line can pass for."""
    pictures, rules, core = found.pictures, found.level_rules, found.frame.core
    tall = pictures[:, 3] - pictures[:, 1] > LEAST_LENGTH * core
    long = rules[rules[:, 2] - rules[:, 0] > SURE_RULE * core] + np.array([0, -core, 0, core]) / 2
    return np.vstack([pictures[tall], long, found.sideways])


def _line_like(mask: Array, ink: Array) -> Iterator[tuple[int, int, int, int]]:
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        window = np.s_[top : top + height, left : left + width]
        if GRAIN <= height < width / 2 and mask[window].mean() > LEAST_FILL:
            along = ink[window][:, GRAIN:-GRAIN].mean(axis=0)
            if along.std() > LEAST_VARIATION * along.mean():
                yield left, top, left + width, top + height


def _as_lines(area: Array, core: float) -> Iterator[Track]:
    (left, top), (right, bottom) = area.tolist()
    count = max(1, round((bottom - top) / core / LINE_PITCH))
    for n in range(count):
        header = top + (n + 0.5) * (bottom - top) / count - core / 2
        yield Track(left, right, np.array([left, right]), np.full(2, header), core)


def _lies_along(smudge: Track, line: Track) -> bool:
    if smudge.gap_to(line) > LEAST_GAP * line.core:
        return False
    x = (max(smudge.left, line.left) + min(smudge.right, line.right)) / 2
    return bool(abs(smudge.middle - line.header(x) - line.core / 2) < LEAST_PITCH * line.core)
