"""Which way up a page is: the way in which its longest lines read well.

The recognizer knows that the header line is on top, and can judge English pages too.
"""

import numpy as np

from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.detect.header import Track
from digitize.ocr.prepare.sheet import Pyramid
from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.ocr.recognize.strips import cut_strips

#: About this many cores of the longest lines are read as the test. Most pages are upright, and
#: read faster in one batch than in two, so up to this many are read with them.
SAMPLE_LENGTH, AT_ONCE = 150, 1400
#: A page is upright if aksharas this sure cover this share of the sample.
SURE, UPRIGHT_SHARE = 0.9, 0.45
#: Otherwise it is turned, if that makes the share this many times as large, over this many
#: aksharas.
TURN_GAIN, TURN_EVIDENCE = 1.7, 6


class View:
    """A page one way up, with its lines found and a sample of them read."""

    def __init__(self, found: Detection, recognizer: Recognizer) -> None:
        self.found, self.sheet = found, found.sheet
        self._recognizer = recognizer
        self._unread = sorted(found.tracks, key=lambda track: (not track.in_picture, track.length))
        lengths = np.cumsum([track.length for track in reversed(self._unread)])
        sampled = lengths.searchsorted(SAMPLE_LENGTH) + 1
        at_once = sampled if self.sheet.rotation else lengths.searchsorted(AT_ONCE) + 1
        self._read = self.read(self._unread[: -at_once - 1 : -1])
        del self._unread[-at_once:]
        sample = self._read[:sampled]
        # Scraps, and letters on their side, can each pass for a word of one character.
        sure = [
            (akshara.right - akshara.left) / reading.track.core
            for reading in sample
            for word in reading.words
            for akshara in word.aksharas
            if akshara.confidence > SURE and len(word.aksharas) > 1 and akshara.text[0].isalnum()
        ]
        self.sure_aksharas = len(sure)
        self.sure_share = sum(sure) / max(sum(r.track.length for r in sample), 1)

    def read(self, tracks: list[Track]) -> list[Reading]:
        return self._recognizer.read(cut_strips(self.sheet, tracks))

    def read_all(self) -> list[Reading]:
        return self._read + self.read(self._unread)


def upright_view(pyramid: Pyramid, detector: Detector, recognizer: Recognizer) -> View:
    best = View(detector.detect(pyramid, 0), recognizer)
    needed = TURN_GAIN * best.sure_share
    for rotation in (90, 270, 180):
        if best.sure_share > UPRIGHT_SHARE or not best.sheet.has_ink:
            break
        turned = View(detector.detect(pyramid, rotation), recognizer)
        if turned.sure_share > needed and turned.sure_aksharas >= TURN_EVIDENCE:
            best, needed = turned, turned.sure_share
    return best
