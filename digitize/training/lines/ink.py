"""Clean ink, float32 from 0 to 1, in a band whose header line and baseline are fixed."""

import random
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw
from skimage.morphology import skeletonize

from digitize.arrays import Array
from digitize.training.fonts import DRAWN_CORE, Face

CORE = DRAWN_CORE
HEADER, BASELINE, HEIGHT = int(1.5 * CORE), int(2.5 * CORE), 4 * CORE
MIDDLE = (HEADER + BASELINE) / 2
ORNAMENTS = "■◆▪❖✿❀✦✤❋☞➢►□○◊✻❁♦"


def choose(rng: random.Random, faces: Sequence[Face]) -> Face:
    return rng.choices(faces, [face.weight for face in faces])[0]


def draw(face: Face, text: str, features: Sequence[str] = (), language: str | None = None) -> Array:
    canvas = Image.new("L", (CORE * (2 * len(text) + 2), HEIGHT))
    origin = (CORE, round(BASELINE - face.drop))
    ImageDraw.Draw(canvas).text(
        origin, text, 255, face.font, "ls", features=list(features) or None, language=language
    )
    return cropped(canvas)


def cropped(canvas: Image.Image) -> Array:
    left, _, right, _ = canvas.getbbox() or (0, 0, CORE // 4, 0)
    return np.asarray(canvas.crop((left, 0, right, HEIGHT)), np.float32) / 255


def resize(piece: Array, scale: float, fixed_row: float) -> Array:
    matrix = np.array([[scale, 0, 0], [0, scale, fixed_row * (1 - scale)]])
    return cv2.warpAffine(piece, matrix, (int(piece.shape[1] * scale) + 1, HEIGHT))


def restroke(rng: random.Random, ink: Array) -> Array:
    """The same skeleton under another pen, which makes another typeface."""
    axes = rng.choice(((1, 1), (1, 1), (2, 1), (2, 1), (2, 0), (3, 0), (3, 1), (2, 2)))
    nib = cv2.ellipse(np.zeros((9, 9), np.uint8), (4, 4), axes, rng.uniform(0, 180), 0, 360, 1, -1)
    nib = cv2.dilate(nib, np.ones((2, 2), np.uint8)) if min(axes) == 0 else nib
    bones = skeletonize(np.pad(ink, ((0, 0), (3, 3))) > 0.4).astype(np.uint8)
    return cv2.GaussianBlur(cv2.dilate(bones, nib).astype(np.float32), (0, 0), 0.6)


def reproportion(rng: random.Random, ink: Array) -> Array:
    """Move the waist, and the reach of the matras, as another designer would."""
    rows = np.array(
        [0, HEADER - 0.6 * CORE, HEADER, MIDDLE, BASELINE, BASELINE + 0.5 * CORE, HEIGHT]
    )
    moved = rows + [rng.gauss(0, spread * CORE) for spread in (0, 0.09, 0, 0.06, 0, 0.08, 0)]
    ys = np.interp(np.arange(HEIGHT), moved, rows).astype(np.float32)
    xs, ys = np.meshgrid(np.arange(ink.shape[1], dtype=np.float32), ys)
    return cv2.remap(ink, xs, ys, cv2.INTER_LINEAR)
