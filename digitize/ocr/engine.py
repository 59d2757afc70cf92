"""Read a page: each stage once, in order."""

from dataclasses import dataclass

from digitize.ingest.scan import Scan
from digitize.ocr.detect.detection import Detection, Detector
from digitize.ocr.layout.stages import lay_out
from digitize.ocr.orientation import right_way_up
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.recognize.readings import Reading, Recognizer
from digitize.ocr.recognize.review import review
from digitize.ocr.recognize.second_look import look_again
from digitize.ocr.recognize.show_through import without_show_through
from digitize.ocr.recognize.strips import cut_strips
from digitize.ocr.sideways import read_sideways
from digitize.page import Page


@dataclass(frozen=True)
class Engine:
    detector: Detector
    recognizer: Recognizer

    def read(self, scan: Scan, source: str, number: int) -> Page:
        found, readings = self.read_lines(Pyramid(scan.pixels))
        readings += read_sideways(found, self.detector, self.recognizer)
        return lay_out(review(readings, found), found, scan, source, number)

    def read_lines(self, pyramid: Pyramid) -> tuple[Detection, list[Reading]]:
        """Every level line, however poorly it reads."""
        found = self.detector.detect(pyramid)
        readings = self.recognizer.read(cut_strips(found.frame, found.tracks))
        found, readings = right_way_up(found, readings, self.detector, self.recognizer)
        readings = without_show_through(readings, self.recognizer)
        return found, look_again(
            readings, lambda tracks: self.recognizer.read(cut_strips(found.frame, tracks))
        )
