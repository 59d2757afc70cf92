"""Read print that lies on its side in an upright page, such as the heads of narrow columns."""

from dataclasses import replace

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.orientation import SURE_PAGE, sureness
from digitize.ocr.prepare.frame import Pyramid, moved
from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.ocr.recognize.strips import cut_strips

#: The turned print is looked at again with this many cores of the page round it.
SURROUNDINGS = 2.0


def read_sideways(found: Detection, detector: Detector, recognizer: Recognizer) -> list[Reading]:
    frame, boxes = found.frame, found.sideways
    if not len(boxes):
        return []
    reach = SURROUNDINGS * frame.core
    around = np.hstack([boxes[:, :2].min(axis=0) - reach, boxes[:, 2:].max(axis=0) + reach])
    left, top, right, bottom = moved(around[None], frame.to_scan)[0].clip(0).astype(int)
    part = Pyramid(frame.pyramid[0][top:bottom, left:right].copy())
    if not part[0].size:
        return []
    from_scan, ways = cv2.invertAffineTransform(frame.to_scan), []
    for turn in (90, 270):
        turned = detector.detect(part, (frame.rotation + turn) % 360, 1 / frame.zoom)
        to_scan = turned.frame.to_scan + np.array([[0, 0, left], [0, 0, top]])
        to_frame = from_scan @ np.vstack([to_scan, (0, 0, 1)])
        tracks = [t for t in turned.tracks if _touches(moved(np.array([t.box]), to_frame), boxes)]
        ways.append((recognizer.read(cut_strips(turned.frame, tracks)), to_frame, turn))
    readings, to_frame, turn = max(ways, key=lambda way: sureness(way[0]))
    return [_placed(one, to_frame, turn) for one in readings if one.confidence > SURE_PAGE]


def _touches(line: Array, boxes: Array) -> bool:
    left, top, right, bottom = line[0]
    across = (boxes[:, 0] < (left + right) / 2) & ((left + right) / 2 < boxes[:, 2])
    return bool((across & (boxes[:, 1] < bottom) & (top < boxes[:, 3])).any())


def _placed(reading: Reading, to_frame: Array, turn: int) -> Reading:
    """In the page's frame: its aksharas where they are, and its track level, at its foot."""
    words = []
    for word in reading.words:
        boxes = moved(
            np.array([(a.left, a.top, a.right, a.bottom) for a in word.aksharas]), to_frame
        )
        aksharas = [
            akshara._replace(left=left, top=top, right=right, bottom=bottom, angle=turn)
            for akshara, (left, top, right, bottom) in zip(
                word.aksharas, boxes.tolist(), strict=True
            )
        ]
        words.append(word._replace(aksharas=aksharas))
    left, _, right, foot = moved(np.array([reading.track.box]), to_frame)[0].tolist()
    header = np.full(2, foot - reading.track.core)
    level = replace(
        reading.track, left=left, right=right, xs=np.array([left, right]), ys=header, turn=turn
    )
    return Reading(replace(reading.strip, track=level), words)
