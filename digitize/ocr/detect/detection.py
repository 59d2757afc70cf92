"""What a detector finds on a page."""

from dataclasses import dataclass
from typing import Protocol

from digitize.arrays import Array
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame, Pyramid


@dataclass(frozen=True)
class Detection:
    """Everything is in the frame's coordinates. Arrays are rows of left, top, right and bottom."""

    frame: Frame
    tracks: list[Track]
    level_rules: Array
    upright_rules: Array
    pictures: Array
    #: Print that lies on its side, and so has no track.
    sideways: Array


class Detector(Protocol):
    def detect(
        self, pyramid: Pyramid, rotation: int | None = None, scale: float | None = None
    ) -> Detection:
        """It finds which way the print is turned, and what scale suits it, unless it is told."""
