"""Training glyphs from fonts: whole characters, printed or as a pen would trace them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from digitize.arrays import Array
from digitize.training.examples import Examples
from digitize.training.fonts import Face, coverage
from digitize.training.typeface import open_font

MID_GREY = 128


def character_image(
    font: ImageFont.FreeTypeFont, text: str, angle: float = 0, **shaping: Any
) -> Array:
    side = int(2.2 * font.size)
    canvas = Image.new("L", (side, side), 255)
    ImageDraw.Draw(canvas).text((side / 2, side / 2), text, 0, font, "mm", **shaping)
    return np.asarray(canvas.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255))


def font_examples(
    paths: Iterable[Path], characters: Sequence[str], sizes: Sequence[int]
) -> Examples:
    """Each character that each font has, at each size."""
    images, labels = [], []
    for path in paths:
        covers = coverage(path)
        for font in (open_font(path, size) for size in sizes):
            labels += (known := [text for text in characters if covers >= set(text)])
            images += [character_image(font, text) for text in known]
    return images, labels


def face_examples(
    faces: Iterable[Face], characters: Sequence[str], variants: bool = True
) -> Examples:
    """With `variants`, also each regional and old form that a face has."""
    images, labels = list[Array](), list[str]()
    for face in faces:
        shapings: list[dict[str, Any]] = [{"language": language} for language in face.languages]
        shapings += [{"features": [tag]} for tag in face.variants]
        for text in (text for text in characters if face.covers >= set(text)):
            forms = [character_image(face.font, text, **s) for s in [{}, *shapings * variants]]
            images += (distinct := {form.tobytes(): form for form in forms}).values()
            labels += [text] * len(distinct)
    return images, labels


def pen_drawn(examples: Examples) -> Examples:
    """Printed characters as a pen would trace them, to lend their regional forms."""
    from skimage.morphology import skeletonize

    traces = (skeletonize(cv2.resize(image, None, fx=2, fy=2) < MID_GREY) for image in examples[0])
    return [255 - 255 * cv2.dilate(t.view(np.uint8), np.ones((4, 4))) for t in traces], examples[1]
