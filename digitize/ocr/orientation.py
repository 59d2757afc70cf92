"""Check by reading which way up a page is.

The detector tells level print from upright print well, and up from down less well.
"""

from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.ocr.recognize.strips import cut_strips

#: A page that reads with this confidence is the right way up.
SURE_PAGE = 0.7
#: Any other is turned, if that raises its confidence by this much.
TURN_GAIN = 0.15


def right_way_up(
    found: Detection, readings: list[Reading], detector: Detector, recognizer: Recognizer
) -> tuple[Detection, list[Reading]]:
    frame, best = found.frame, sureness(readings)
    if best >= SURE_PAGE or (len(readings) < 2 and not frame.rotation):
        return found, readings
    for rotation in sorted({0, (frame.rotation + 180) % 360} - {frame.rotation}):
        turned = detector.detect(frame.pyramid, rotation)
        read = recognizer.read(cut_strips(turned.frame, turned.tracks))
        if sureness(read) > best + TURN_GAIN:
            found, readings, best = turned, read, sureness(read)
    return found, readings


def sureness(readings: list[Reading]) -> float:
    """The mean confidence along the lines."""
    total = sum(reading.track.length for reading in readings)
    return sum(reading.confidence * reading.track.length for reading in readings) / (total or 1)
