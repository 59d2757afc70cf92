"""A page with what was found drawn over it: regions in reading order, lines, words, aksharas."""

from itertools import groupby

import cv2
import numpy as np
from PIL import Image

from digitize.arrays import Array
from digitize.page import Box, Page

LONGEST = 3600
UNSURE = 0.9
REGION, LINE, AKSHARA = (160, 0, 190), (0, 90, 255), (255, 170, 0)
WORD, UNSURE_WORD = (0, 160, 60), (235, 30, 30)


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
    for region, lines in groupby(page.lines, key=lambda line: line.region):
        corner = outline(Box.around(line.box for line in lines), REGION, 6 * pen, 2 * pen)[0]
        place = np.maximum(corner - (0, 4 * pen), (0, 24 * pen))
        cv2.putText(canvas, str(region), place, cv2.FONT_HERSHEY_SIMPLEX, pen, REGION, 2 * pen)
    return Image.fromarray(canvas)
