"""Image files, a page at a time."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest import borrowed, damage, netpbm, tiffs
from digitize.ingest.failures import blaming_the_file
from digitize.ingest.scan import MAX_PIXELS, MAX_SIDE, Scan, check_size, is_square
from digitize.ingest.tones import SIDEWAYS, grey_of, orientation_of, stretch, upright

#: Pixels further than this from square are taken as a false resolution.
MOST_STRETCH = 4.2
#: Dots an inch, across and down.
Resolution = tuple[float, float]
#: A frame's number, or the bytes of the file that hold it. None is one lost to damage.
_Place = int | slice | None


class ImageDocument:
    def __init__(self, path: Path, kind: str) -> None:
        self._path, self._kind, self._file = path, kind, path.open("rb")
        self._image: Image.Image | None = None
        try:
            self._places = self._list_pages()
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._places)

    def close(self) -> None:
        self._image = None
        self._file.close()

    def scan(self, index: int) -> Scan:
        with self._frame(index, checked=False) as image:
            resolution = resolution_of(image)
            return _squared(self._grey(image), resolution)

    def text(self, index: int, scan: Scan) -> None:
        return None

    def embedded_image(self, index: int) -> None:
        return None

    def picture(self, index: int, longest: int = MAX_SIDE) -> Image.Image:
        with self._frame(index) as image:
            if not _is_plain(image):
                return Image.fromarray(self._grey(image))
            width, height = (side * longest // max(image.size) + 1 for side in image.size)
            image.draft(None, (width, height))
            shown = ImageOps.exif_transpose(image)
            return shown if shown.mode in ("1", "L") else shown.convert("RGB")

    def extent(self, index: int) -> tuple[int, int, Resolution | None]:
        """The page's width, height and resolution, as a viewer shows it."""
        with self._frame(index) as image:
            turned = image.format != "TIFF" and orientation_of(image) in SIDEWAYS
            width, height = image.size[::-1] if turned else image.size
            return width, height, resolution_of(image)

    def is_plain(self) -> bool:
        """Whether every frame is a page, and looks as it should in any viewer."""
        if self._places != list(range(len(self))) or self._kind == "HEIF":
            return False
        try:
            for index in range(len(self)):
                with self._frame(index) as image:
                    turned = self._kind != "JPEG" and orientation_of(image) != 1
                    if turned or not _is_plain(image):
                        return False
        except UnreadableError:
            return False
        return True

    def _list_pages(self) -> Sequence[_Place]:
        if self._kind == "TIFF":
            return tiffs.list_pages(self._file)
        if self._kind == "PPM":
            return netpbm.list_images(self._file)
        image = self._seek(0)
        # A JPEG's other frames are a camera's previews.
        count = 1 if self._kind == "JPEG" else getattr(image, "n_frames", 1)
        return list(range(count))

    @contextmanager
    def _frame(self, index: int, checked: bool = True) -> Iterator[Image.Image]:
        """A TIFF's strips need not be `checked` for `_grey`, which does so itself."""
        place, reusable = self._places[index], False
        if place is None:
            raise UnreadableError(
                "the file is damaged or cut short here: this page and any after it are lost"
            )
        try:
            with blaming_the_file("the image is damaged or cut short"):
                image = self._seek(place)
                check_size(*image.size)
                with borrowed.decoding(*image.size):
                    # A TIFF's frame that has been loaded no longer knows that it was turned.
                    forgets = self._kind == "TIFF" and orientation_of(image) != 1
                    if checked and isinstance(image, TiffImagePlugin.TiffImageFile):
                        tiffs.check_strips(image, self._file)
                    yield image
                # Opening a long file again would walk through all the frames before this one.
                reusable = len(self) > 1 and not forgets
        finally:
            if not reusable:
                self._image = None

    def _seek(self, place: int | slice) -> Image.Image:
        try:
            with borrowed.quietly:
                try:
                    return self._image_at(place)
                except Image.DecompressionBombError:
                    self._image = None
                    with borrowed.unguarded:
                        return self._image_at(place)
        except Image.DecompressionBombError as error:
            limit = f"{MAX_PIXELS // 10**6} megapixels"
            raise UnreadableError(f"the page is past the limit of {limit}") from error
        except (UnidentifiedImageError, SyntaxError) as error:
            raise UnreadableError(f"the {self._kind} file is damaged or cut short") from error

    def _image_at(self, place: int | slice) -> Image.Image:
        if isinstance(place, slice):
            return Image.open(io.BytesIO(self._bytes(place)), formats=[self._kind])
        if self._image is None:
            self._image = self._open()
        self._image.seek(place)
        return self._image

    def _open(self) -> Image.Image:
        self._file.seek(0)
        if self._kind == "HEIF":  # Not registered, which would change the caller's Pillow.
            from pillow_heif import HeifImageFile

            return HeifImageFile(self._file)
        # Given a path, Pillow maps the file, which garbles a turned, uncompressed TIFF.
        return Image.open(self._file, formats=[self._kind])

    def _bytes(self, part: slice = slice(0, None)) -> bytes:
        self._file.seek(part.start)
        return self._file.read(-1 if part.stop is None else part.stop - part.start)

    def _grey(self, image: Image.Image) -> Array:
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            if (grey := tiffs.jpeg_grey(image, self._file)) is not None:
                return grey
            tiffs.check_strips(image, self._file)
        if self._kind == "JPEG":
            grey = damage.decode_jpeg(self._bytes())
            if grey is not None and image.mode != "CMYK":
                return upright(grey, orientation_of(image))
        elif self._kind == "JPEG2000":
            damage.check_jpeg2000(self._bytes())
        elif self._kind == "WEBP" and image.mode == "RGB" and len(self) == 1:  # Faster, in grey.
            flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
            if (grey := cv2.imdecode(np.frombuffer(self._bytes(), np.uint8), flags)) is not None:
                return upright(grey, orientation_of(image))
        elif (deep := self._deep_grey(image)) is not None:
            return stretch(deep)
        return grey_of(image)

    def _deep_grey(self, image: Image.Image) -> Array | None:
        """Of 16-bit colour Pillow keeps only the high bytes, which may all be zero."""
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            return tiffs.deep_grey(image, self._path)
        if self._kind == "PNG" and image.mode == "RGB" and self._bytes(slice(24, 25)) == b"\x10":
            return cv2.imdecode(np.frombuffer(self._bytes(), np.uint8), cv2.IMREAD_ANYDEPTH)
        return None


def scan_of(image: Image.Image) -> Scan:
    """A Pillow image as a viewer shows it."""
    check_size(*image.size)
    with borrowed.decoding(*image.size):
        resolution = resolution_of(image)
        return _squared(grey_of(image), resolution)


def resolution_of(image: Image.Image) -> Resolution | None:
    """As the page is shown, if the file states one that can be believed. Ask before it loads."""
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    if not (across > 1 and down > 1 and 1 / MOST_STRETCH < across / down < MOST_STRETCH):
        return None
    turned = across != down and orientation_of(image) in SIDEWAYS
    return (down, across) if turned else (across, down)


def _squared(grey: Array, resolution: Resolution | None) -> Scan:
    height, width = grey.shape
    if resolution is None:
        return Scan(grey, width, height)
    (across, down), dpi = resolution, max(resolution)
    if not is_square(across, down):
        size = round(width * dpi / across), round(height * dpi / down)
        check_size(*size)
        grey = cv2.resize(grey, size)
    return Scan(grey, width, height, dpi)


def _is_plain(image: Image.Image) -> bool:
    deep = isinstance(image, TiffImagePlugin.TiffImageFile) and tiffs.is_deep(image)
    return image.mode in ("1", "L", "P", "RGB", "CMYK") and not (
        image.has_transparency_data or deep
    )
