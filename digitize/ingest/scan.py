"""A page's pixels, and the limits on their size."""

from dataclasses import dataclass

from digitize.arrays import Array
from digitize.errors import UnreadableError

#: A 600 dpi broadsheet is about 250 megapixels.
MAX_PIXELS = 400_000_000
#: OpenCV's remap holds coordinates in 16 bits.
MAX_SIDE = 32_000
#: Resolutions that differ by less than this share are one, rounded two ways.
SAME_RESOLUTION = 0.01


@dataclass(frozen=True)
class Scan:
    #: 8-bit grey, with square pixels.
    pixels: Array
    #: The size that boxes refer to. It differs from the pixels' where the file's are not square.
    width: int
    height: int
    dpi: float | None = None


def is_square(across: float, down: float) -> bool:
    return abs(across / down - 1) <= SAME_RESOLUTION


def check_size(width: float, height: float) -> None:
    if width * height == 0:
        raise UnreadableError("the page has no pixels")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise UnreadableError(
            f"the page is {width:.0f} x {height:.0f} pixels; the limits are "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} pixels a side"
        )
