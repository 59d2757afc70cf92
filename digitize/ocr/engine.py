"""Read a page: each stage once, in order."""

from dataclasses import dataclass

from digitize.ingest.scan import Scan
from digitize.ocr.detect.detection import Detector
from digitize.ocr.layout.order import arrange
from digitize.ocr.layout.place import page_of
from digitize.ocr.orientation import upright_view
from digitize.ocr.prepare.polarity import positive
from digitize.ocr.prepare.sheet import Pyramid
from digitize.ocr.recognize.readings import Recognizer
from digitize.ocr.recognize.review import keep_text
from digitize.ocr.recognize.second_look import look_again
from digitize.page import Page


@dataclass(frozen=True)
class Engine:
    detector: Detector
    recognizer: Recognizer

    def read(self, scan: Scan, source: str, number: int) -> Page:
        view = upright_view(Pyramid(positive(scan.pixels)), self.detector, self.recognizer)
        readings = keep_text(look_again(view.read_all(), view.read))
        blocks = arrange(readings, view.found.level_rules, view.found.upright_rules)
        return page_of(blocks, view.sheet, scan, source, number)
