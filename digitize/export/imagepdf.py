"""An image file as a PDF. JPEG, JPEG 2000, PNG and fax data go in as they are."""

import io
import logging
import warnings
from contextlib import closing, suppress
from pathlib import Path

import img2pdf
from PIL import Image

from digitize.errors import UnreadableError
from digitize.ingest.formats import identify
from digitize.ingest.images import ImageDocument

#: Pages are this many points on their longer side where the file's resolution is not credible.
A4_LENGTH = 842
#: PDF allows no shorter side, and few scanners a longer one.
SHORTEST, LONGEST = 3, 4 * A4_LENGTH
logging.getLogger("img2pdf").setLevel(logging.ERROR)


def wrap_image(path: Path) -> io.BytesIO:
    with (
        closing(ImageDocument(path, identify(path)[0] or "")) as document,
        warnings.catch_warnings(action="ignore"),
    ):
        if document.is_plain():
            # img2pdf raises a dozen kinds of error for what it cannot embed as it is.
            with suppress(Exception):
                return _convert([path.read_bytes()], first_frame_only=len(document) == 1)
        return _convert([_as_png(document, index) for index in range(len(document))])


def _convert(images: list[bytes], first_frame_only: bool = False) -> io.BytesIO:
    options = {
        "layout_fun": _layout,
        "first_frame_only": first_frame_only,
        "include_thumbnails": True,
    }
    return io.BytesIO(img2pdf.convert(images, **options))


def _layout(width: int, height: int, dpi: tuple[float, float]) -> tuple[float, float, float, float]:
    across, down = dpi if min(dpi) > 1 else (1, 1)
    size = width * 72 / across, height * 72 / down
    credible = min(size) >= SHORTEST and max(size) < LONGEST
    scale = 1 if credible else max(A4_LENGTH / max(size), SHORTEST / min(size))
    return size[0] * scale, size[1] * scale, size[0] * scale, size[1] * scale


def _as_png(document: ImageDocument, index: int) -> bytes:
    try:
        picture = document.picture(index)
    except UnreadableError:  # A page that failed stays in its place, blank.
        picture = Image.new("1", (595, A4_LENGTH), 1)
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3, icc_profile=None, exif=b"")
    return file.getvalue()
