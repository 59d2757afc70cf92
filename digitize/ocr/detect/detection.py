"""What a detector finds on a page."""

from dataclasses import dataclass
from typing import Protocol

from digitize.arrays import Array
from digitize.ocr.detect.header import Track
from digitize.ocr.prepare.sheet import Pyramid, Sheet


@dataclass(frozen=True)
class Detection:
    """Everything is in the coordinates of the straightened sheet."""

    sheet: Sheet
    tracks: list[Track]
    #: Rows of left, top, right and bottom.
    level_rules: Array
    upright_rules: Array


class Detector(Protocol):
    def detect(self, pyramid: Pyramid, rotation: int) -> Detection: ...
