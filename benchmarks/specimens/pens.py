"""Who fills a form in: a pen that traces a font, or a collection of real handwriting."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from digitize import script
from digitize.classifiers.glyph import INK, ink_of
from digitize.training.printed import pen_drawn
from specimens.canvas import FONTS, line_image

NAMES = "राम सीता मोहन गीता कमला सुरेश नेपाल पटना जयपुर किसान शिक्षक नगर भारत लाल देवी कुमार"
#: Text, and a picture of it.
Sample = tuple[str, np.ndarray]


@dataclass
class Hand:
    words: Sequence[Sample]
    digits: Sequence[Sample]


def cropped(image: np.ndarray) -> np.ndarray:
    """Ink on nothing, with no margin."""
    ink = ink_of(image)
    x, y, width, height = cv2.boundingRect((ink > INK).view(np.uint8))
    return ink[y : y + height, x : x + width]


def traced_hand(seed: int = 0, digits: str = script.DIGITS) -> Hand:
    rng = random.Random(seed)
    return Hand(*([traced(text, rng) for text in texts] for texts in (NAMES.split(), digits)))


def traced(text: str, rng: random.Random) -> Sample:
    """A font's strokes in a fine pen, slanted and a little shaky."""
    (image,), _ = pen_drawn(([np.asarray(line_image(text, FONTS[1], 40))], [text]))
    noise = np.random.default_rng(rng.getrandbits(32))
    ys, xs = np.indices(image.shape, np.float32)
    knots = np.array(image.shape) // 28
    dx, dy = (
        cv2.resize(noise.normal(0, 1.8, knots).astype(np.float32), image.shape[::-1], None, 0, 0, 2)
        for _ in range(2)
    )
    slant = rng.uniform(0.05, 0.2) * (ys - len(image) / 2)
    return text, cv2.remap(image, xs + dx + slant, ys + dy, cv2.INTER_LINEAR, borderValue=255)
