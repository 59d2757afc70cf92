"""Images of a document's pages, and of the pictures on them, from its scan."""

import io
import math
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from digitize.atomic import write_bytes
from digitize.export.stored_images import StoredImages
from digitize.export.volume import Volume
from digitize.ingest.borrowed import decoding
from digitize.ingest.documents import Document, open_document
from digitize.page import Box, Page
from digitize.settings import IMAGES

MEDIA_TYPES = {".jpg": "image/jpeg", ".png": "image/png", ".tif": "image/tiff"}
#: JPEG's quality, at which small print shows no rings.
QUALITY = 80
#: A large page is reduced to about this many pixels long to cut a picture from: a reader's screen.
PICTURE_PAGE_LENGTH = 1600
#: A page is drawn this many pixels long to see whether it has any colour.
GLANCE = 300
#: Channels that differ by no more than this, of 255, are grey.
FAINTEST_TINT = 6


class Images(ExitStack):
    """The scan is opened only if an image is asked for that is not already there."""

    def __init__(self, volume: Volume) -> None:
        super().__init__()
        self._volume = volume
        self._shown: tuple[int | None, Image.Image] | None = None
        sizes = [(row.width or 0, row.height or 0) for row in volume.rows]
        self.enter_context(decoding(*max(sizes, key=math.prod)))

    @cached_property
    def _document(self) -> Document:
        return self.enter_context(closing(open_document(self._volume.scan)))

    def existing(self, page: Page, folder: Path) -> Path | None:
        """The page's image in this folder, unless the page has since been read at another size."""
        for path in self._candidates(page, folder):
            with suppress(OSError), Image.open(path) as image:
                if image.size == (page.width, page.height):
                    return path
        return None

    def write(self, page: Page, folder: Path) -> Path:
        """An image of the page in which the boxes of its words hold."""
        index, size = (page.number or 1) - 1, (page.width or 1, page.height or 1)
        if drawn := self.existing(page, self._volume.results.folder(IMAGES)):
            data, ending = drawn.read_bytes(), drawn.suffix
        else:
            data, ending = self._stored.get(index, size) or self._draw(index, size)
        for path in self._candidates(page, folder):
            path.unlink(missing_ok=True)
        write_bytes(path := folder / f"{page.number:04}{ending}", data)
        return path

    def cut(self, page: Page, box: Box) -> tuple[bytes, str]:
        """Part of a page, upright, as an image file and its ending."""
        width, height = page.width or 1, page.height or 1
        if not self._shown or self._shown[0] != page.number:
            self._shown = page.number, self._reduced((page.number or 1) - 1, (width, height))
        drawn = self._shown[1]
        across, down = drawn.width / width, drawn.height / height
        left, top = int(box.left * across), int(box.top * down)
        part = drawn.crop((left, top, int(box.right * across) + 1, int(box.bottom * down) + 1))
        if (factor := max(drawn.size) // PICTURE_PAGE_LENGTH) > 1:
            part = part.convert("L" if part.mode in ("1", "L") else "RGB").reduce(factor)
        return _encoded(part.rotate(-page.rotation, expand=True))

    @cached_property
    def _stored(self) -> StoredImages:
        return self.enter_context(StoredImages(self._volume.scan, self._document))

    def _reduced(self, index: int, size: tuple[int, int]) -> Image.Image:
        length = min(max(size), PICTURE_PAGE_LENGTH)
        if self._stored.kind == "PDF" and (stored := self._stored.get(index, size)):
            # PDFium would decode a JPEG at its full size first.
            picture = Image.open(io.BytesIO(stored[0]))
            picture.draft(None, (size[0] * length // max(size), size[1] * length // max(size)))
            return picture
        return self._document.picture(index, length)

    def _draw(self, index: int, size: tuple[int, int]) -> tuple[bytes, str]:
        # A PDF is drawn and compressed twice as fast in grey, and a fax then stays bilevel.
        if self._stored.kind == "PDF" and _is_grey(self._document.picture(index, GLANCE)):
            grey = self._document.scan(index).pixels
            if grey.shape[::-1] == size:
                if cv2.countNonZero(cv2.inRange(grey, 1, 254)):
                    return _encoded(Image.fromarray(grey))
                return cv2.imencode(".png", grey, [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes(), ".png"
        picture = self._document.picture(index, max(size))
        if picture.size != size:
            # A PDF page's size is rounded up, where the boxes' was rounded to the nearest.
            nearly = all(
                0 <= have - want <= 1 for have, want in zip(picture.size, size, strict=True)
            )
            picture = picture.crop((0, 0, *size)) if nearly else picture.resize(size)
        return _encoded(picture)

    @staticmethod
    def _candidates(page: Page, folder: Path) -> list[Path]:
        return [folder / f"{page.number:04}{ending}" for ending in MEDIA_TYPES]


def _is_grey(picture: Image.Image) -> bool:
    red, green, blue = cv2.split(np.asarray(picture.convert("RGB")))
    return bool(max(cv2.absdiff(red, green).max(), cv2.absdiff(green, blue).max()) <= FAINTEST_TINT)


def _encoded(picture: Image.Image) -> tuple[bytes, str]:
    file = io.BytesIO()
    if picture.mode == "1":
        picture.save(file, "PNG", compress_level=1, exif=b"")
        return file.getvalue(), ".png"
    picture = picture if picture.mode in ("L", "RGB") else picture.convert("RGB")
    picture.save(file, "JPEG", quality=QUALITY, comment=b"")
    return file.getvalue(), ".jpg"
