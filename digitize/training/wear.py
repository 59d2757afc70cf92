"""What presses, paper, scanners and a wrong measure of the line do to clean ink.

Ink is float32 from 0 to 1 here.
"""

import random
from functools import cache

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.ocr import strip

_NOISE_SHAPE = (256, 4096)


@cache
def _noise_field(grain: float) -> Array:
    field = np.random.default_rng(int(grain * 10)).standard_normal(_NOISE_SHAPE, np.float32)
    field = cv2.GaussianBlur(field, (0, 0), grain)
    return field / field.std()


def noise(rng: random.Random, shape: tuple[int, ...], grain: float) -> Array:
    """Smooth noise of unit spread, cut from a stored field because making it is slow."""
    field = _noise_field(grain)
    if shape[1] >= field.shape[1]:
        field = np.tile(field, (1, shape[1] // field.shape[1] + 1))
    top, left = rng.randrange(field.shape[0] - shape[0]), rng.randrange(field.shape[1] - shape[1])
    return field[top : top + shape[0], left : left + shape[1]]


def distort(
    rng: random.Random,
    ink: Array,
    header: float,
    core: float,
    amount: float = 1,
    lean: float | None = None,
) -> Array:
    """Bend each letter a little differently, lean the line, and misjudge its size and place.

    The result has a strip's proportions, with a core of the given height.
    """
    zoom = core / strip.CORE
    scale = np.exp(rng.gauss(0, amount * (0.06 if rng.random() < 0.85 else 0.15)))
    stretch = np.exp(rng.gauss(0, 0.13 * amount)) * scale
    if lean is None:
        lean = rng.uniform(0.1, 0.38) if rng.random() < 0.11 * amount else rng.gauss(0, 0.025)
    margin = (0.25 + abs(lean)) * core
    shape = (round(strip.HEIGHT * zoom), int(ink.shape[1] * stretch + 2 * margin))
    rows = (np.arange(shape[0], dtype=np.float32)[:, None] - strip.HEADER * zoom) / scale
    columns = np.arange(shape[1], dtype=np.float32)[None, :]
    x = (columns - margin) / stretch + lean * (rows - core / 2)
    y = rows + header + rng.gauss(0, amount * core * (0.035 if rng.random() < 0.9 else 0.1))
    y = y + noise(rng, (1, shape[1]), 30) * rng.uniform(0, 0.035) * core
    bend = rng.uniform(0, 0.042) * core * amount
    x = x + noise(rng, shape, 0.25 * core) * bend
    y = y + noise(rng, shape, 0.25 * core) * bend * np.clip(abs(rows) / core * 2, 0.3, 1)
    return cv2.remap(ink, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)


def press(rng: random.Random, ink: Array) -> Array:
    """Spread or starve the ink, with ragged edges, breaks and a broad nib's contrast."""
    if rng.random() < 0.18:
        return ink
    if rng.random() < 0.3:
        nib = rng.choice((np.ones((1, 3)), np.ones((2, 1)), np.eye(2), np.eye(3), np.eye(2)[::-1]))
        ink = cv2.dilate(ink, nib.astype(np.uint8), borderValue=(0,))
    soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.7))
    level = rng.uniform(0.28, 0.62) * min(1.0, float(soft.max()))
    rough = noise(rng, ink.shape, rng.choice((0.8, 1.5, 2.5))) * rng.uniform(0, 0.13)
    rough = rough + noise(rng, ink.shape, 8) * rng.uniform(0, 0.08)
    ink = np.clip((soft + rough * np.minimum(soft * 5, 1) - level) * rng.uniform(3, 8) + 0.5, 0, 1)
    if rng.random() < 0.22:
        ink *= np.clip((rng.uniform(1.5, 2.4) - noise(rng, ink.shape, 1.5)) * 3, 0, 1)
    if rng.random() < 0.15:
        specks = noise(rng, ink.shape, rng.choice((0.8, 1.5))) - rng.uniform(2.7, 3.5)
        ink = np.maximum(ink, np.clip(specks * 5, 0, 1))
    return ink


def scan(
    rng: random.Random, ink: Array, coarsest: float = 8.5, may_threshold: bool = True
) -> Array:
    """Sample at some resolution, in grey or in black and white, and return a strip."""
    final = (max(4, round(ink.shape[1] * strip.HEIGHT / ink.shape[0])), strip.HEIGHT)
    core = rng.uniform(coarsest, 15) if rng.random() < 0.35 else rng.uniform(15, 26)
    sampled = (max(2, round(final[0] * core / strip.CORE)), round(final[1] * core / strip.CORE))
    ink = cv2.resize(ink, sampled, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.3 and core > 11 and may_threshold:
        ink = (ink > rng.uniform(0.35, 0.55) * ink.max()).astype(np.float32)
    elif rng.random() < 0.7:
        if rng.random() < 0.5:
            ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.02, 0.06) * core)
        if rng.random() < 0.25:  # The other side of the leaf.
            behind = cv2.GaussianBlur(np.roll(ink[:, ::-1], rng.randrange(40), 0), (0, 0), 1)
            ink = np.maximum(ink, behind * rng.uniform(0.05, 0.3))
        ink = ink * (1 - abs(noise(rng, ink.shape, 8)) * rng.uniform(0, 0.15))
        ink = ink / max(float(ink.max()), 0.3) * rng.uniform(0.6, 1.2)
        ink = ink + noise(rng, ink.shape, 0.5) * rng.uniform(0, 0.05) + rng.uniform(-0.06, 0.05)
    grey = (np.clip(ink, 0, 1) * 255).astype(np.uint8)
    if rng.random() < 0.25:
        _, packed = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(20, 80)))
        grey = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    how = cv2.INTER_AREA if core > strip.CORE and rng.random() < 0.5 else cv2.INTER_LINEAR
    return cv2.resize(grey, final, interpolation=how)


def vary(rng: random.Random, image: Array) -> Array:
    """Another plausible scan of a real strip."""
    ink = image.astype(np.float32) / 255
    if rng.random() < 0.4:
        ink = cv2.resize(ink, None, fx=1.75, fy=1.75, interpolation=cv2.INTER_CUBIC)
        ink = distort(rng, ink, strip.HEADER * 1.75, strip.CORE * 1.75, 0.7)
        return scan(rng, press(rng, ink) if rng.random() < 0.5 else ink, coarsest=11)
    ink = distort(rng, ink, strip.HEADER, strip.CORE, 0.6)
    return (ink ** rng.uniform(0.6, 1.6) * 255 * rng.uniform(0.75, 1)).astype(np.uint8)


def batter(rng: random.Random, image: Array) -> Array:
    """A strip of old type: its marks above are chipped, and its shoulders have printed specks."""
    image, top = image.copy(), strip.OVER_HEADER
    above, chipped = image[:top], rng.random() < 0.5
    if chipped:
        reach = noise(rng, (1, image.shape[1]), 2.5) * rng.uniform(1, 3) + rng.uniform(0, 4)
        kept = np.clip(np.arange(top)[:, None] + 1 - np.minimum(reach, top - 3), 0, 1)
        above[:] = above * kept
    if not chipped or rng.random() < 0.3:
        field = noise(rng, above.shape, rng.choice((0.5, 0.8))) - rng.uniform(1.7, 2.9)
        field -= abs(np.arange(top)[:, None] - rng.uniform(3, top - 2)) * rng.uniform(0.05, 0.3)
        above[:] = np.maximum(above, np.clip(field * rng.uniform(200, 600), 0, 255))
    return image


def vary_hand(rng: random.Random, image: Array) -> Array:
    """A real handwritten strip, as if by a somewhat different hand and pen."""
    ink = cv2.resize(image.astype(np.float32) / 255, None, fx=1.75, fy=1.75)
    ink = distort(rng, ink, strip.HEADER * 1.75, strip.CORE * 1.75, 1.5, rng.gauss(0, 0.14))
    if rng.random() < 0.4:
        ink = rng.choice((cv2.erode, cv2.dilate))(ink, np.ones((2, 2), np.uint8))
    return scan(rng, ink ** rng.uniform(0.8, 2), coarsest=13)


def nudge(rng: random.Random, image: Array) -> Array:
    """A rendered strip a little changed, so that it can be learnt from again."""
    stretch, scale = np.exp(rng.gauss(0, 0.08)), np.exp(rng.gauss(0, 0.025))
    lean, drop = rng.gauss(0, 0.03), strip.HEADER * (1 - scale) + rng.gauss(0, 0.3)
    matrix = np.array([[stretch, lean, rng.random() - lean * strip.HEIGHT / 2], [0, scale, drop]])
    size = round(image.shape[1] * stretch) + 1, strip.HEIGHT
    tones = 255 * np.linspace(0, 1, 256) ** np.exp(rng.gauss(0, 0.2))
    return cv2.LUT(
        cv2.warpAffine(image, matrix, size, flags=cv2.INTER_CUBIC), tones.astype(np.uint8)
    )
