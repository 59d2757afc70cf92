"""Pictures of scans, for people to look at. Workers make them."""

import io
from functools import lru_cache
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

from PIL import Image

from digitize.export.volume import load
from digitize.ingest.failures import blaming_the_file
from digitize.page import Box
from digitize.proofread.scans import document_of
from digitize.store.covering import upright
from digitize.store.results import Results
from digitize.store.tables import PageRow


class Detail(NamedTuple):
    #: A picture is reduced by a whole factor to about this many pixels long,
    length: int
    #: but never so far that a word is less than this many high.
    word_height: int
    quality: int


#: The desk makes each picture as it is wanted, and the report must store them all.
FOR_DESK, FOR_REPORT = Detail(1800, 48, 85), Detail(1500, 24, 70)
#: Browsers fail on larger pictures, or take seconds over them.
LONGEST_PICTURE = 8000
#: Paper shown around a single word, in its heights.
CROP_MARGIN = 0.3
#: Pixels.
LARGEST_CROP = (600, 150)


def page_picture(out: Path, row: PageRow, detail: Detail) -> bytes:
    return _jpeg(_picture(out, row, detail), detail)


def word_picture(out: Path, row: PageRow, box: Box) -> bytes:
    """Turned for reading."""
    picture, level = _picture(out, row, FOR_DESK), upright(box, row.rotation or 0)
    margin = CROP_MARGIN * (level.bottom - level.top)
    scales = picture.width / (row.width or 1), picture.height / (row.height or 1)
    left, top, right, bottom = (
        min(max(round((edge + margin * side) * scales[n % 2]), 0), picture.size[n % 2])
        for n, (edge, side) in enumerate(zip(box, (-1, -1, 1, 1), strict=True))
    )
    crop = picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
    crop = crop.rotate(-(row.rotation or 0), expand=True)
    crop.thumbnail(LARGEST_CROP)
    return _jpeg(crop, FOR_DESK)


@lru_cache(maxsize=1)
def _picture(out: Path, row: PageRow, detail: Detail) -> Image.Image:
    longest = max(row.width or 1, row.height or 1)
    boxes = (upright(w.box, row.rotation or 0) for w in load(Results(out, row.source), row).words)
    heights = [box.bottom - box.top for box in boxes]
    legible = longest * detail.word_height // max(median_high(heights), 1) if heights else 0
    length = min(longest, max(detail.length, legible), LONGEST_PICTURE)
    with blaming_the_file():
        picture = document_of(out, row).picture((row.page or 1) - 1, length)
        picture = picture.convert("L" if picture.mode in ("1", "L") else "RGB")
        return picture.reduce(max(1, max(picture.size) // length))


def _jpeg(picture: Image.Image, detail: Detail) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=detail.quality)
    return file.getvalue()
