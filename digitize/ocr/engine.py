"""Read a page: each stage once, in order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from digitize.ingest.scan import Scan
from digitize.ocr.detect.detection import Detector
from digitize.ocr.forms.combs import Classifier
from digitize.ocr.forms.signs import Printed, may_be_form
from digitize.ocr.forms.tabular import with_tables_as_forms
from digitize.ocr.layout.stages import lay_out
from digitize.ocr.one_word import is_sure, read_one_word
from digitize.ocr.orientation import Lines, right_way_up
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.recognize.faded import follow_faded
from digitize.ocr.recognize.readings import Recognizer, read_tracks
from digitize.ocr.recognize.review import review
from digitize.ocr.recognize.second_look import look_again
from digitize.ocr.show_through import without_show_through
from digitize.ocr.sideways import read_sideways
from digitize.page import Page


@dataclass(frozen=True)
class Engine:
    takes_own_text: ClassVar[bool] = True
    detector: Detector
    recognizer: Recognizer
    #: Loads the classifier for a form's combs. Without it, a form is read as any other page.
    classifier: Callable[[], Classifier] | None = None

    def read(self, scan: Scan, source: str, number: int) -> Page:
        printed = self._read_print(scan, source, number)
        if not self.classifier or not may_be_form(printed):
            return printed.page
        from digitize.ocr.forms.reader import FormReader

        again = partial(self._read_print, source=source, number=number)
        return FormReader(self.recognizer, self.classifier, again).read(printed, scan)

    def _read_print(self, scan: Scan, source: str, number: int) -> Printed:
        found, readings = self.read_lines(Pyramid(scan.pixels))
        readings += read_sideways(found, self.detector, self.recognizer)
        reviewed = review(readings, found)
        page = lay_out(reviewed, found, scan, source, number)
        page = with_tables_as_forms(page, found.frame, readings, scan)
        return Printed(page, found.frame, reviewed.readings)

    def read_lines(self, pyramid: Pyramid) -> Lines:
        """Every level line, however poorly it reads."""
        if (word := read_one_word(pyramid, self.recognizer)) and is_sure(word):
            return word
        first = Lines.of(self.detector.detect(pyramid), self.recognizer)
        upright = right_way_up(first, self.detector, self.recognizer)
        found, readings = without_show_through(upright, self.detector, self.recognizer)
        read = partial(read_tracks, self.recognizer, found.frame)
        lines = Lines(found, look_again(follow_faded(readings, read), read))
        return max(lines, word, key=Lines.merit) if word else lines
