"""A page with what was found drawn over it: regions in reading order, lines, words, aksharas."""

import cv2
import numpy as np
from PIL import Image

from digitize.arrays import Array
from digitize.page import Box, Page

#: A larger page is drawn with its longer side this many pixels.
LONGEST = 3600
#: A word with less confidence is drawn in red.
UNSURE = 0.9
REGION, LINE, AKSHARA = (160, 0, 190), (0, 90, 255), (255, 170, 0)
WORD, UNSURE_WORD = (0, 160, 60), (235, 30, 30)
REGION_COLOURS = {"unread": UNSURE_WORD, "picture": (0, 160, 170)}


def draw_overlay(page: Page, pixels: Array) -> Image.Image:
    width, height = page.width or pixels.shape[1], page.height or len(pixels)
    scale = min(1.0, LONGEST / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    grey = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    canvas = cv2.cvtColor(grey // 4 * 3 + 64, cv2.COLOR_GRAY2RGB)
    pen = max(1, round(max(size) / 1500))

    def outline(box: Box, colour: tuple[int, ...], margin: int, width: int = pen) -> Array:
        corners: Array = (np.reshape(box, (2, 2)) * scale + [[-margin], [margin]]).astype(int)
        cv2.rectangle(canvas, corners[0], corners[1], colour, width)
        return corners

    for word in page.words:
        for char in word.chars:
            outline(char.box, AKSHARA, 0, 1)
        outline(word.box, WORD if word.confidence >= UNSURE else UNSURE_WORD, pen)
    starts = np.array([outline(line.box, LINE, 3 * pen)[0] for line in page.lines], np.int32)
    if len(starts):
        cv2.polylines(canvas, [starts], False, REGION, pen, cv2.LINE_AA)
    for region in page.regions:
        colour = REGION_COLOURS.get(region.role, REGION)
        corner = outline(region.box, colour, 6 * pen, 2 * pen)[0]
        name = f"{region.number} {region.role}".removesuffix(" paragraph")
        place = np.maximum(corner - (0, 4 * pen), (0, 24 * pen))
        cv2.putText(canvas, name, place, cv2.FONT_HERSHEY_SIMPLEX, 0.7 * pen, colour, 2 * pen)
    return Image.fromarray(canvas)
