"""Any Pillow image as the grey that a viewer shows."""

import cv2
import numpy as np
from PIL import ExifTags, Image

from digitize.arrays import Array

#: A transparent picture with no darker tone would vanish on white paper.
NEARLY_WHITE = 200
#: The orientations that exchange a picture's width and height.
SIDEWAYS = (5, 6, 7, 8)
#: For each orientation, OpenCV's code for the flip that follows any such exchange.
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
_EVERY_BYTE = bytes(range(256))


def orientation_of(image: Image.Image) -> int:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def upright(stored: Array, orientation: int) -> Array:
    turned = cv2.transpose(stored) if orientation in SIDEWAYS else stored
    return cv2.flip(turned, _FLIPS[orientation]) if orientation in _FLIPS else turned


def grey_of(image: Image.Image) -> Array:
    image.load()  # A TIFF turns itself here, and forgets its orientation.
    return upright(_grey(image), orientation_of(image))


def _grey(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):
        return stretch(np.asarray(image))
    if image.mode == "1" and not image.has_transparency_data:  # It holds a byte a pixel already.
        return np.frombuffer(image.tobytes("raw", "L"), np.uint8).reshape(image.size[::-1])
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


def stretch(deep: Array) -> Array:
    """More than 8 bits, of which a scanner may use any part."""
    if deep.min() == deep.max():
        return np.full(deep.shape, 255, np.uint8)
    values = deep if deep.dtype == np.uint16 else deep.astype(np.float32)
    return cv2.normalize(values, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
