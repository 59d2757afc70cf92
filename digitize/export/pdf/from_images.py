"""An image file as a PDF. JPEG, JPEG 2000, PNG and fax data go in as they are."""

import io
import logging
from contextlib import closing, suppress
from pathlib import Path

import img2pdf
from PIL import Image

from digitize.errors import UnreadableError
from digitize.ingest import borrowed
from digitize.ingest.formats import identify
from digitize.ingest.images import ImageDocument

# Sizes are in points.
A4 = 595, 842
#: PDF allows no shorter side.
SHORTEST = 3
#: Nor a longer one.
LONGEST = 14_400
#: Cameras and screens claim up to this many dots an inch, whatever they show.
SCREEN_DPI = 96
#: Such a claim is not believed if it makes the page longer than this.
LONGEST_ON_SCREEN = 4 * max(A4)
Size = tuple[float, float]
logging.getLogger("img2pdf").setLevel(logging.ERROR)


def wrap_image(path: Path) -> io.BytesIO:
    with closing(ImageDocument(path, identify(path)[0] or "")) as document:
        sizes = [_size(document, index) for index in range(len(document))]
        if document.is_plain():
            # img2pdf raises a dozen kinds of error for what it cannot embed as it is.
            with suppress(Exception):
                return _convert([path.read_bytes()], sizes)
        return _convert([_as_png(document, index) for index in range(len(document))], sizes)


def _convert(images: list[bytes], sizes: list[tuple[Size, bool]]) -> io.BytesIO:
    remaining = iter(sizes)

    def layout(width: int, height: int, _dpi: object) -> tuple[float, ...]:
        size, is_wide = next(remaining)
        # A JPEG that is stored on its side goes in so, on a page that is then turned.
        return (size if is_wide == (width > height) else size[::-1]) * 2

    with borrowed.quietly, borrowed.unguarded:
        options = {"first_frame_only": len(images) == len(sizes), "include_thumbnails": True}
        return io.BytesIO(img2pdf.convert(images, layout_fun=layout, **options))


def _size(document: ImageDocument, index: int) -> tuple[Size, bool]:
    """The page's size as it is shown, and whether it then has more columns than rows."""
    try:
        columns, rows, resolution = document.extent(index)
    except UnreadableError:
        return A4, False
    across, down = resolution or (SCREEN_DPI, SCREEN_DPI)
    width, height = columns * 72 / across, rows * 72 / down
    longest = LONGEST if round(max(across, down)) > SCREEN_DPI else LONGEST_ON_SCREEN
    scale = 1 if SHORTEST <= max(width, height) <= longest else max(A4) / max(width, height)
    return (max(width * scale, SHORTEST), max(height * scale, SHORTEST)), columns > rows


def _as_png(document: ImageDocument, index: int) -> bytes:
    try:
        picture = document.picture(index)
    except UnreadableError:  # A page that failed stays in its place, blank.
        picture = Image.new("1", A4, 1)
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3, icc_profile=None, exif=b"")
    return file.getvalue()
