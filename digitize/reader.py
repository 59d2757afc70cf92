"""Read a page: each stage once, in order."""

from digitize.arrange.order import arrange
from digitize.arrange.place import page_of
from digitize.ingest.scan import Scan
from digitize.orientation import upright_view
from digitize.page import Page
from digitize.prepare.polarity import positive
from digitize.prepare.sheet import Pyramid
from digitize.recognize.readings import Recognizer
from digitize.recognize.review import keep_text
from digitize.recognize.second_look import look_again


def read_scan(scan: Scan, recognizer: Recognizer, source: str, number: int) -> Page:
    view = upright_view(Pyramid(positive(scan.pixels)), recognizer)
    readings = look_again(view.read_all(), view.read)
    regions = arrange(keep_text(readings), view.marks)
    return page_of(regions, view.sheet, scan, source, number)
