"""Read print that lies on its side in an upright page, such as the heads of narrow columns."""

from dataclasses import replace

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.orientation import sureness
from digitize.ocr.prepare.frame import Part, moved
from digitize.ocr.recognize.legibility import legibility
from digitize.ocr.recognize.readings import Reading, ReadWord, Recognizer, read_tracks

#: The turned print is looked at again with this many cores of the page round it.
SURROUNDINGS = 3.0
#: Drawings and borders can pass for turned print, which must therefore read this well.
SURE = 0.7


def read_sideways(found: Detection, detector: Detector, recognizer: Recognizer) -> list[Reading]:
    frame, boxes = found.frame, found.sideways
    if not len(boxes):
        return []
    reach = SURROUNDINGS * frame.core
    part = Part(
        frame, np.hstack([boxes[:, :2].min(axis=0) - reach, boxes[:, 2:].max(axis=0) + reach])
    )
    ways = []
    for turn in (90, 270):
        turned = detector.detect(part.pyramid, (frame.rotation + turn) % 360, 1 / part.zoom)
        to_frame = part.to_frame(turned.frame)
        tracks = [t for t in turned.tracks if _touches(moved(np.array([t.box]), to_frame), boxes)]
        ways.append((read_tracks(recognizer, turned.frame, tracks), to_frame, turn))
    readings, to_frame, turn = max(ways, key=lambda way: sureness(way[0]))
    return [_placed(reading, to_frame, turn) for reading in readings if legibility(reading) > SURE]


def _touches(line: Array, boxes: Array) -> bool:
    left, top, right, bottom = line[0]
    across = (boxes[:, 0] < (left + right) / 2) & ((left + right) / 2 < boxes[:, 2])
    return bool((across & (boxes[:, 1] < bottom) & (top < boxes[:, 3])).any())


def _placed(reading: Reading, to_frame: Array, turn: int) -> Reading:
    """In the page's frame: its aksharas where they are, and its track level, at its foot."""
    left, _, right, foot = moved(np.array([reading.track.box]), to_frame)[0].tolist()
    core = reading.track.core * float(np.hypot(*to_frame[0, :2]))
    xs, ys = np.array([left, right]), np.full(2, foot - core)
    level = replace(reading.track, left=left, right=right, xs=xs, ys=ys, core=core, turn=turn)
    words = [_turned(word, to_frame, turn) for word in reading.words]
    return replace(reading, strip=replace(reading.strip, track=level), words=words)


def _turned(word: ReadWord, to_frame: Array, turn: int) -> ReadWord:
    boxes = moved(np.array([(a.left, a.top, a.right, a.bottom) for a in word.aksharas]), to_frame)
    aksharas = [
        akshara._replace(left=left, top=top, right=right, bottom=bottom, angle=turn)
        for akshara, (left, top, right, bottom) in zip(word.aksharas, boxes.tolist(), strict=True)
    ]
    return word._replace(aksharas=aksharas)
