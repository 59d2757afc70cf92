"""Image files, a page at a time."""

import operator
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest.scan import MAX_PIXELS, MAX_SIDE, Scan, check_size, is_square

# Pillow's own guard would refuse a broadsheet; check_size stands in for it.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

#: Pixels further than this from square are taken as a false resolution.
MOST_STRETCH = 4.2
NEARLY_WHITE = 200
_TOO_LARGE = f"the page is past the limit of {MAX_PIXELS // 10**6} megapixels"
_ORIENTATION, _SUBFILE_TYPE = ExifTags.Base.Orientation, ExifTags.Base.NewSubfileType
#: The orientations that exchange a picture's width and height.
_SIDEWAYS = (5, 6, 7, 8)
_EVERY_BYTE = bytes(range(256))


class ImageDocument:
    def __init__(self, path: Path, kind: str) -> None:
        if kind == "HEIF":
            import pillow_heif

            pillow_heif.register_heif_opener(thumbnails=False, decode_threads=1)
        self._path, self._file = path, path.open("rb")
        try:
            with warnings.catch_warnings(action="ignore"):
                # Given a path, Pillow maps the file, which garbles a turned, uncompressed TIFF.
                self._image = Image.open(self._file, formats=[kind])
                self._frames = self._list_frames()
        except Image.DecompressionBombError as error:
            raise UnreadableError(_TOO_LARGE) from error
        except UnidentifiedImageError as error:
            raise UnreadableError(f"the {kind} file is damaged or cut short") from error

    def __len__(self) -> int:
        return len(self._frames)

    def close(self) -> None:
        self._image.close()
        self._file.close()

    def scan(self, index: int) -> Scan:
        with self._frame(index) as image:
            image.draft("L", None)  # A JPEG then decodes no colour.
            return scan_of(image, self._deep_colour(index))

    def picture(self, index: int, longest: int = MAX_SIDE) -> Image.Image:
        with self._frame(index) as image:
            if not self._is_plain_frame():
                return Image.fromarray(self.scan(index).pixels)
            width, height = (side * longest // max(image.size) + 1 for side in image.size)
            image.draft(None, (width, height))
            upright = ImageOps.exif_transpose(image)
            return upright if upright.mode in ("1", "L") else upright.convert("RGB")

    def is_plain(self) -> bool:
        """Whether every frame is a page, and looks as it should in any viewer."""
        try:
            for index, frame in enumerate(self._frames):
                with self._frame(index) as image:
                    turned = image.format != "JPEG" and image.getexif().get(_ORIENTATION, 1) != 1
                    if frame != index or turned or not self._is_plain_frame():
                        return False
        except UnreadableError:
            return False
        return True

    def _is_plain_frame(self) -> bool:
        return (
            self._image.mode in ("1", "L", "P", "RGB", "CMYK")
            and not self._image.has_transparency_data
        )

    @contextmanager
    def _frame(self, index: int) -> Iterator[Image.Image]:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._image.seek(self._frames[index])
                check_size(*self._image.size)
                self._check_whole()
                yield self._image
        except Image.DecompressionBombError as error:
            raise UnreadableError(_TOO_LARGE) from error
        except (OSError, ValueError, TypeError, SyntaxError, EOFError, KeyError) as error:
            raise UnreadableError(f"the image is damaged or cut short: {error}") from error

    def _list_frames(self) -> list[int]:
        image = self._image
        if image.format == "MPO":  # A camera's JPEG, whose other frames are previews.
            return [0]
        if not isinstance(image, TiffImagePlugin.TiffImageFile):
            return list(range(getattr(image, "n_frames", 1)))
        frames: list[int] = []
        for frame in range(2**16):
            try:
                image.seek(frame)
            except EOFError:
                break
            except (OSError, ValueError, TypeError, SyntaxError, KeyError):
                return [*frames, frame]  # The damaged page fails when it is read; the rest stand.
            if not image.tag_v2.get(_SUBFILE_TYPE, 0) & 1:  # Not a thumbnail.
                frames.append(frame)
        return frames or [0]

    def _check_whole(self) -> None:
        """libtiff fills in what is missing from a fax, so look for the end of the data."""
        if isinstance(self._image, TiffImagePlugin.TiffImageFile):
            tags = self._image.tag_v2
            names = ExifTags.Base
            starts = tags.get(names.StripOffsets) or tags.get(names.TileOffsets, ())
            sizes = tags.get(names.StripByteCounts) or tags.get(names.TileByteCounts, ())
            if max(map(operator.add, starts, sizes), default=0) > self._path.stat().st_size:
                raise EOFError("the file ends before the page does")

    def _deep_colour(self, index: int) -> Array | None:
        """16-bit colour as grey. Pillow keeps only the high bytes, which may all be zero."""
        tiles = self._image.tile
        if self._image.mode != "RGB" or not tiles or ";16" not in str(tiles[0].args):
            return None
        frame = self._frames[index]
        data = np.fromfile(self._path, np.uint8)
        _, pages = cv2.imdecodemulti(data, cv2.IMREAD_ANYDEPTH, range=(frame, frame + 1))
        return pages[0] if pages else None


def scan_of(image: Image.Image, deep: Array | None = None) -> Scan:
    """A Pillow image as a viewer shows it. `deep` is its grey, where Pillow cannot give that."""
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    if image.getexif().get(_ORIENTATION) in _SIDEWAYS:
        across, down = down, across
    image.load()  # A TIFF turns itself here, and forgets its orientation.
    if deep is not None:
        grey = _stretch(deep)
    else:
        turned = image.getexif().get(_ORIENTATION, 1) != 1
        grey = _grey(ImageOps.exif_transpose(image) if turned else image)
    height, width = grey.shape
    if not (across > 1 and down > 1 and 1 / MOST_STRETCH < across / down < MOST_STRETCH):
        return Scan(grey, width, height)
    dpi = max(across, down)
    size = round(width * dpi / across), round(height * dpi / down)
    if not is_square(across, down):
        check_size(*size)
        grey = cv2.resize(grey, size)
    return Scan(grey, width, height, dpi)


def _grey(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):
        return _stretch(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.mode == "P" and not image.has_transparency_data:  # Pillow converts each pixel.
        tones = Image.frombytes("P", (256, 1), _EVERY_BYTE)
        tones.putpalette(image.getpalette() or ())
        table, indices = tones.convert("L").tobytes(), np.asarray(image)
        return indices if table == _EVERY_BYTE else cv2.LUT(indices, np.frombuffer(table, np.uint8))
    if not image.has_transparency_data:
        return np.asarray(image if image.mode == "L" else image.convert("L"))
    grey, alpha = cv2.split(np.asarray(image.convert("RGBA").convert("LA")))
    on_white = 255 - cv2.multiply(255 - grey, alpha, scale=1 / 255)
    # White print on a clear ground would vanish on white paper, so its shape is the ink.
    vanishes = on_white.min() > NEARLY_WHITE and np.mean(alpha) < 255 / 2
    return np.asarray(255 - alpha if vanishes else on_white)


def _stretch(deep: Array) -> Array:
    """More than 8 bits, of which a scanner may use any part."""
    if deep.min() == deep.max():
        return np.full(deep.shape, 255, np.uint8)
    values = deep if deep.dtype == np.uint16 else deep.astype(np.float32)
    return cv2.normalize(values, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
