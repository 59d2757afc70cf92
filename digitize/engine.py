"""Settings made ready to read with: the recognizer loaded, and the layout chosen."""

from functools import lru_cache
from pathlib import Path

from digitize.arrange.place import page_of
from digitize.ingest.scan import Scan
from digitize.page import Page
from digitize.prepare.polarity import positive
from digitize.prepare.sheet import Pyramid, sheet_at
from digitize.reader import read_scan
from digitize.recognize.catalogue import load_recognizer
from digitize.recognize.readings import Recognizer
from digitize.settings import Settings

#: Forms and maps are looked at with their longer side under this many pixels.
LONGEST_FORM, LONGEST_MAP = 3600, 8000


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.recognizer = _loaded(settings.model, _last_changed(settings.model))

    def read(self, scan: Scan, source: str, number: int) -> Page:
        layout = self._settings.layout
        if layout == "page":
            return read_scan(scan, self.recognizer, source, number)
        from digitize.characters.boxes import read_boxes
        from digitize.characters.scattered import read_scattered

        ruled = layout == "boxes"
        level = (max(scan.pixels.shape) // (LONGEST_FORM if ruled else LONGEST_MAP)).bit_length()
        sheet = sheet_at(Pyramid(positive(scan.pixels)), level, 0, straighten=ruled)
        regions = (read_boxes if ruled else read_scattered)(
            sheet, self.recognizer, self._settings.only
        )
        return page_of(regions, sheet, scan, source, number)


def _last_changed(name: str) -> int:
    """So that a model file which is trained again is loaded again."""
    return Path(name).stat().st_mtime_ns if Path(name).is_file() else 0


@lru_cache(maxsize=2)
def _loaded(name: str, _changed: int) -> Recognizer:
    return load_recognizer(name)
