"""Seeded pages of every kind of layout, each with its lines in the order a person would read."""

import random
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageOps

from specimens.canvas import ENGLISH, Canvas, line_image, numeral

Specimen = tuple[Image.Image, list[str]]
LEFT, RIGHT, TOP, BOTTOM = 130, 1370, 150, 1700
BODY, MIDDLE = (LEFT, RIGHT), 750


def plain(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    lines = page.put(MIDDLE, TOP, page.words(2), 1.4, "ms")
    lines += page.paragraph(BODY, TOP + 60, BOTTOM)
    return page.image, lines + page.put(
        MIDDLE, BOTTOM + 110, numeral(rng.randint(1, 400)), anchor="ms"
    )


def columns(rng: random.Random, count: int) -> Specimen:
    width = max(1500, 400 * count + 200)
    page, ruled = Canvas(rng, width, 1500), rng.random() < 0.5
    gutter, lines = page.size * rng.uniform(1.1, 2.2), []
    edges = np.linspace(100, width - 100 + gutter, count + 1)
    for top, bottom in ((120, 780), (900, 1400)):
        heading = page.words(2)
        while page.width(heading, 1.7) < (edges[-2] - edges[1]) + 4 * gutter + 100:
            heading += " " + page.words(1)
        lines += page.put(width / 2, top, heading, 1.7, "ms")
        for left, right in zip(edges, edges[1:] - gutter, strict=False):
            lines += page.paragraph((left, right), top + 50 + rng.choice((0, 0, 12)), bottom)
            if ruled and left > edges[0]:
                page.draw.line((left - gutter / 2, top + 50, left - gutter / 2, bottom), 0, 2)
    return page.image, lines


def margin_notes(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    lines = page.paragraph((LEFT, 1100), TOP, BOTTOM)
    for top in (300, 800, 1300):
        lines += page.paragraph((1145, 1420), top, top + 130, 0.75)
    return page.image, lines


def footnotes(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    lines = page.paragraph((LEFT, 720), TOP, 1350) + page.paragraph((780, RIGHT), TOP, 1350)
    page.draw.line((LEFT, 1400, 500, 1400), 0, 2)
    return page.image, lines + page.paragraph(BODY, 1420, 1600, 0.72)


def sidebar(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    lines = page.paragraph((LEFT, 900), TOP, BOTTOM)
    page.draw.rectangle((950, 400, 1420, 1150), rng.choice((255, 205)), 0, 2)
    lines += page.put(980, 470, page.words(1), 1.2)
    return page.image, lines + page.paragraph((980, 1390), 510, 1110, 0.9)


def wrapped_picture(rng: random.Random) -> Specimen:
    page, on_left = Canvas(rng), rng.random() < 0.5
    page.picture(*((LEFT, 560, 700, 1140) if on_left else (800, 560, RIGHT, 1140)))
    beside = (745, RIGHT) if on_left else (LEFT, 755)
    return page.image, page.paragraph(lambda y: beside if 525 < y < 1200 else BODY, TOP, BOTTOM)


def spread(rng: random.Random) -> Specimen:
    page, lines, first = Canvas(rng, 2400, 1500), [], 2 * rng.randint(5, 200)
    for number, left in enumerate((120, 1320), first):
        lines += page.put(left + 480, 110, page.words(2), anchor="ms")
        lines += page.paragraph((left, left + 960), 170, 1300)
        lines += page.put(left + 480, 1400, numeral(number), anchor="ms")
    shade = 1 - 0.75 * np.exp(-(((np.arange(2400) - 1200) / 45) ** 2))
    return Image.fromarray((np.asarray(page.image) * shade).astype(np.uint8)), lines


def verse(rng: random.Random) -> Specimen:
    page, lines = Canvas(rng), []
    for number, y in enumerate(range(TOP, BOTTOM, round(2.5 * page.pitch)), rng.randint(1, 90)):
        lines += page.put(250, y, page.words(5) + " ।")
        second = page.put(250, y + page.pitch, page.words(5) + " ॥")
        lines.append(
            " ".join(second + page.put(RIGHT, y + page.pitch, numeral(number), anchor="rs"))
        )
    return page.image, lines


def contents(rng: random.Random) -> Specimen:
    page, leaders = Canvas(rng), rng.random() < 0.5
    lines = page.put(MIDDLE, TOP, page.words(1), 1.5, "ms")
    for number, y in enumerate(range(TOP + 120, BOTTOM, page.pitch + 25), 1):
        title = page.put(230, y, page.words(rng.randint(2, 4)))
        if leaders:
            for x in range(round(260 + page.width(title[0])), 1250, 18):
                page.put(x, y, ".")
        parts = page.put(190, y, numeral(number) + ".", anchor="rs") + title
        lines.append(" ".join(parts + page.put(RIGHT, y, numeral(number * 13), anchor="rs")))
    return page.image, lines


def table(rng: random.Random, ruled: bool) -> Specimen:
    page, count = Canvas(rng), rng.randint(3, 4)
    lines = page.paragraph(BODY, TOP, 450)
    edges, pitch = np.linspace(LEFT, RIGHT, count + 1), page.pitch + 22
    tops = range(540, 1250, pitch)
    for row, y in enumerate(tops):
        cells = [
            numeral(rng.randint(10, 9999)) if row and n == 2 else page.words(1)
            for n in range(count)
        ]
        for left, cell in zip(edges, cells, strict=False):
            page.put(left + 18, y + pitch * 0.66, cell)
        lines.append("\t".join(cells))
    if ruled:
        for y in (*tops, tops[-1] + pitch):
            page.draw.line((LEFT, y, RIGHT, y), 0, 2)
        for x in edges:
            page.draw.line((x, tops[0], x, tops[-1] + pitch), 0, 2)
    return page.image, lines + page.paragraph(BODY, tops[-1] + pitch + 70, BOTTOM)


def decorated(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    page.draw.rectangle((70, 60, 1430, 1840), outline=0, width=4)
    lines = page.paragraph(BODY, TOP, 600)
    page.ornaments(MIDDLE, 680, rng.randint(1, 9))
    page.picture(200, 760, 800, 1200)
    page.stamp(1150, 980)
    page.draw.line((LEFT, 1250, RIGHT, 1250), 0, 3)
    lines += page.paragraph(BODY, 1290, BOTTOM)
    behind = cv2.GaussianBlur(np.asarray(ImageOps.mirror(plain(rng)[0])), (0, 0), 1.5)
    return Image.fromarray(
        (np.asarray(page.image) * (0.78 + 0.22 * (behind / 255))).astype(np.uint8)
    ), lines


def english(rng: random.Random, whole: bool) -> Specimen:
    page = Canvas(rng)
    lines = [] if whole else page.paragraph(BODY, TOP, 800)
    lines += page.paragraph(BODY, TOP if whole else 850, BOTTOM, vocabulary=ENGLISH)
    return page.image, lines + page.put(MIDDLE, BOTTOM + 110, str(rng.randint(2, 400)), anchor="ms")


def large_heading(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    lines = page.put(MIDDLE, 300, page.words(1), 5, "ms") + page.put(
        MIDDLE, 480, page.words(2), 2.5, "ms"
    )
    return page.image, lines + page.paragraph(BODY, 560, BOTTOM)


def panels(rng: random.Random) -> Specimen:
    page = Canvas(rng)
    page.draw.rectangle((LEFT, 90, RIGHT, 210), rng.randint(0, 90))
    lines = page.put(MIDDLE, 168, page.words(3), 1.6, "ms", ink=255) + page.paragraph(
        BODY, 250, 700
    )
    for top, ground, ink in ((750, rng.randint(160, 215), 0), (1250, rng.randint(0, 60), 255)):
        page.draw.rectangle((LEFT, top, RIGHT, top + 420), ground)
        lines += page.paragraph((LEFT + 40, RIGHT - 40), top + 30, top + 385, ink=ink)
    return page.image, lines


def one_line(rng: random.Random) -> Specimen:
    page = Canvas(rng, 1, 1)
    text = page.words(rng.choice((1, 6)))
    return line_image(text, page.font, rng.randint(24, 90)), [text]


def turned(rng: random.Random, degrees: int) -> Specimen:
    image, lines = plain(rng)
    return image.rotate(degrees, expand=True), lines


def skewed(rng: random.Random) -> Specimen:
    image, lines = rng.choice((plain, footnotes, partial(table, ruled=True)))(rng)
    return image.rotate(rng.uniform(-15, 15), Image.Resampling.BICUBIC, True, fillcolor=255), lines


def photographed(rng: random.Random) -> Specimen:
    image, lines = plain(rng)
    ys, xs = np.indices(image.size[::-1], np.float32)
    across, down = xs / image.width, ys / image.height
    curl = rng.uniform(25, 50) * (1 - across) ** 3 * (2 * down - 1) + rng.uniform(-14, 14) * np.sin(
        3 * across
    )
    bent = cv2.remap(
        np.asarray(image),
        xs + 40 * (across - 0.5) * down,
        ys + curl,
        cv2.INTER_LINEAR,
        borderValue=(255,),
    )
    light = 0.85 - 0.35 * across * down - 0.25 * np.exp(-8 * across)
    return Image.fromarray(((40 + 0.8 * bent) * light).astype(np.uint8)), lines


def negative(rng: random.Random) -> Specimen:
    image, lines = plain(rng)
    return image.point(lambda tone: 225 - tone * 0.78), lines


KINDS: dict[str, Callable[[random.Random], Specimen]] = {
    **{f"{count} columns": partial(columns, count=count) for count in range(2, 7)},
    **{f"turned {degrees}": partial(turned, degrees=degrees) for degrees in (90, 180, 270)},
    "ruled table": partial(table, ruled=True),
    "aligned table": partial(table, ruled=False),
    "english": partial(english, whole=True),
    "mixed english": partial(english, whole=False),
    **{
        kind.__name__.replace("_", " "): kind
        for kind in (
            *(plain, margin_notes, footnotes, sidebar, wrapped_picture, spread, verse, contents),
            *(decorated, large_heading, panels, one_line, skewed, photographed, negative),
        )
    },
}


def specimen(kind: str, seed: int) -> Specimen:
    rng = random.Random(f"{kind} {seed}")
    image, lines = KINDS[kind](rng)
    return scanned(image, rng), lines


def scanned(image: Image.Image, rng: random.Random) -> Image.Image:
    """Lightly blurred, on grainy paper."""
    grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(image.size[::-1], np.float32)
    soft = cv2.GaussianBlur(np.asarray(image), (0, 0), rng.uniform(0.5, 0.9))
    return Image.fromarray(np.clip(15 + 0.88 * soft + 3 * grain, 0, 255).astype(np.uint8))
