"""Read a sheet of single characters: in ruled boxes, or scattered at any angle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from digitize.classifiers.boxes import read_boxes
from digitize.classifiers.scattered import read_scattered
from digitize.ingest.scan import Scan
from digitize.ocr.layout.place import page_of
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.prepare.polarity import positive
from digitize.ocr.prepare.sheet import sheet_at
from digitize.ocr.recognize.readings import Recognizer
from digitize.page import Page

#: A form is looked at with its longer side under this many pixels.
LONGEST_FORM = 3600
#: And a map, under this many.
LONGEST_MAP = 8000


@dataclass(frozen=True)
class CharacterEngine:
    #: Single characters are asked for as they look, whatever the file says.
    takes_own_text: ClassVar[bool] = False
    recognizer: Recognizer
    ruled: bool
    only: str
    #: Loads a line recognizer, to help with the boxes that are hard.
    lines: Callable[[], Recognizer] | None = None

    def read(self, scan: Scan, source: str, number: int) -> Page:
        level = (
            max(scan.pixels.shape) // (LONGEST_FORM if self.ruled else LONGEST_MAP)
        ).bit_length()
        sheet = sheet_at(Pyramid(positive(scan.pixels)), level, 0, straighten=self.ruled)
        if self.ruled:
            blocks = read_boxes(sheet, self.recognizer, self.only, self.lines)
        else:
            blocks = read_scattered(sheet, self.recognizer, self.only)
        return page_of(blocks, sheet, scan, source, number)
