"""A confusion matrix as a picture. Classes are shown by an example, so no font is needed."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from digitize.arrays import Array
from digitize.classifiers.glyph import SIZE, normalize

RIGHT, WRONG = np.array((30, 120, 60)), np.array((200, 40, 30))


def draw_confusion(counts: Array, specimens: Sequence[Array]) -> Image.Image:
    """A row for each true class, and a column for each class that it was read as."""
    picture = Image.new("RGB", ((len(counts) + 1) * SIZE,) * 2, "white")
    draw = ImageDraw.Draw(picture)
    draw.text((1, 3), " read\ntrue", "black")
    for n, glyph in enumerate(normalize(specimens), 1):
        label = Image.fromarray((255 - 255 * glyph).astype(np.uint8))
        picture.paste(label, (n * SIZE, 0))
        picture.paste(label, (0, n * SIZE))
        draw.line((n * SIZE, 0, n * SIZE, picture.height), "#ddd")
        draw.line((0, n * SIZE, picture.width, n * SIZE), "#ddd")
    for true, read in np.argwhere(counts).tolist():
        strength = 0.15 + 0.55 * counts[true, read] / counts[true].sum()
        colour = 255 + ((RIGHT if true == read else WRONG) - 255) * strength
        x, y = (read + 1) * SIZE, (true + 1) * SIZE
        draw.rectangle(
            (x + 1, y + 1, x + SIZE - 1, y + SIZE - 1), tuple(colour.astype(int).tolist())
        )
        draw.text((x + SIZE / 2, y + SIZE / 2), str(counts[true, read]), "black", anchor="mm")
    return picture
