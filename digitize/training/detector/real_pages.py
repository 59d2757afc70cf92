"""Real scans, labelled by the lines that an earlier detector found and that read well."""

import math
import random
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from digitize.api.catalogue import load_recognizer
from digitize.arrays import Array
from digitize.ingest.documents import load_scan
from digitize.ocr.detect import default_detector
from digitize.ocr.detect.track import Track
from digitize.ocr.engine import Engine
from digitize.ocr.prepare.binarize import flatten, threshold
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.recognize.readings import Reading, read_tracks
from digitize.settings import Settings
from digitize.training.detector.canvas import Canvas, window
from digitize.training.detector.labels import CORE_UNIT, SIDE, Y_UNIT, Flag, end_reach, half_height
from digitize.training.detector.stock import RealPage, RealWord
from digitize.training.examples import load_examples
from digitize.training.truth import labelled_in

#: Pages are labelled and stored with this core, which is larger than most that they are shown at.
STORED_CORE = 12
#: A line is stored as this many points along its header line.
POINTS = 16
#: A label is trusted if it reads with this confidence.
SURE = 0.85
#: And if it has this many aksharas.
LEAST_AKSHARAS = 4
#: A page with fewer trusted lines is not used.
LEAST_LINES = 5
#: A word is labelled as level, so it must tilt by less than this many degrees.
LEVEL = 1.0


def label_folder(folder: Path, most_words: int) -> tuple[list[RealPage], list[RealWord]]:
    """From its folders of pages, and its Parquet files of words."""
    engine = Engine(default_detector(), load_recognizer(Settings().model))
    scans = (one.path for book in sorted(folder.glob("*/")) for one in labelled_in(book))
    pages = [page for path in scans if (page := label_page(load_scan(path).pixels, engine))]
    images = [
        image for path in sorted(folder.glob("*.parquet")) for image in load_examples(path)[0]
    ]
    images = images[:: len(images) // most_words + 1]
    return pages, [word for image in images if (word := label_word(image, engine))]


def label_page(grey: Array, engine: Engine) -> RealPage | None:
    pyramid = Pyramid(grey)
    first = engine.detector.detect(pyramid, 0).frame
    found = engine.detector.detect(pyramid, 0, STORED_CORE / (first.core * first.zoom))
    frame = found.frame
    readings = read_tracks(engine.recognizer, frame, found.tracks)
    sure = [r for r in readings if r.confidence > SURE and len(r.chances) >= LEAST_AKSHARAS]
    if len(sure) < LEAST_LINES:
        return None
    matrix = frame.to_scan / (frame.zoom, frame.zoom, 1)
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # To OpenCV's pixel centres.
    how = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    page = cv2.warpAffine(grey, matrix, grey.shape[::-1], None, how, cv2.BORDER_REPLICATE)
    page = cv2.resize(page, None, None, 1 / frame.zoom, 1 / frame.zoom, cv2.INTER_AREA)
    lines = [
        [left, right, r.track.core, *r.track.header(np.linspace(left, right, POINTS))]
        for r in sure
        for left, right in [(r.words[0].left, r.words[-1].right)]
    ]
    files = cv2.imencode(".jpg", page)[1], cv2.imencode(".png", _doubts(page, sure))[1]
    return RealPage(*files, np.array(lines))


def label_word(grey: Array, engine: Engine) -> RealWord | None:
    """From a tight crop of one word."""
    pad = len(grey) // 3
    found = engine.detector.detect(Pyramid(np.pad(grey, pad, constant_values=grey.max())), 0, 0.6)
    if len(found.tracks) != 1 or abs(found.frame.skew) > LEVEL:
        return None
    (reading,) = read_tracks(engine.recognizer, found.frame, found.tracks)
    if reading.confidence < SURE:
        return None
    header = float(reading.track.ys.mean())
    corners = [reading.words[0].left, reading.words[-1].right], [header, header], [1, 1]
    (left, right), (header, _) = found.frame.to_scan @ corners - pad
    image = cv2.convertScaleAbs(grey, alpha=255 / max(np.percentile(grey, 80), 100))
    return RealWord(image, left, right, header, reading.track.core * found.frame.zoom)


def _doubts(page: Array, sure: list[Reading]) -> Array:
    """1 round ink that is in no trusted line, and in gaps that may or may not end a line."""
    ink = threshold(flatten(page, 3 * STORED_CORE), 3 * STORED_CORE)
    doubts = np.zeros_like(ink)
    for reading in sure:
        track, words = reading.track, reading.words
        _fill(ink, track, (words[0].left - 2, words[-1].right + 2), (-0.75, 1.6), 0)
        gaps = [
            (a.right, b.left) for a, b in pairwise(words) if b.left - a.right > 1.6 * track.core
        ]
        gaps += [
            (track.right, other.left)
            for other in (r.track for r in sure)
            if abs(other.ys[0] - track.ys[-1]) < track.core
            and 0 < other.left - track.right < 3 * track.core
        ]
        for gap in gaps:
            _fill(doubts, track, gap, (0, 1), 1)
    ink = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((2, 1), np.uint8))
    return doubts | cv2.dilate(ink, np.ones((STORED_CORE, 4 * STORED_CORE), np.uint8))


def _fill(
    image: Array, track: Track, span: tuple[float, float], depths: tuple[float, float], value: int
) -> None:
    xs = np.linspace(*span, POINTS)
    top, bottom = (np.column_stack([xs, track.header(xs) + d * track.core]) for d in depths)
    cv2.fillPoly(image, [np.vstack([top, bottom[::-1]]).round().astype(np.int32)], (value,))


def piece_of(rng: random.Random, page: RealPage) -> tuple[Array, Array]:
    """A training page, at some size."""
    scale, canvas = math.exp(rng.uniform(-1.0, 0.15)), Canvas(SIDE, SIDE)
    grey, doubts = (
        cv2.resize(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE), None, None, scale, scale, how)
        for file, how in ((page.image, cv2.INTER_AREA), (page.doubts, cv2.INTER_NEAREST))
    )
    grey = cv2.convertScaleAbs(grey, alpha=255 / max(np.percentile(grey[::8, ::8], 90), 100))
    y, x = (rng.randint(min(0, side - SIDE), max(0, side - SIDE)) for side in grey.shape)
    shift, paper = np.array([[1.0, 0, -x], [0, 1, -y]]), int(np.median(grey[::8, ::8]))
    grey, doubts = (
        cv2.warpAffine(image, shift, (SIDE, SIDE), flags=cv2.INTER_NEAREST, borderValue=(beyond,))
        for image, beyond in ((grey, paper), (doubts, 0))
    )
    canvas.labels[2] = Flag.REAL | Flag.DOUBT * doubts[::2, ::2].astype(np.int16)
    centres = np.arange(1, SIDE, 2)
    for left, right, core, *ys in page.lines * scale:
        header = np.interp(centres + x, np.linspace(left, right, POINTS), ys) - y
        rows, _ = window((0, header.min() - core, 0, header.max() + 2 * core), 2)
        along = (left - end_reach(core) < centres + x) & (centres + x < right + end_reach(core))
        own = along & (abs(centres[rows, None] - header - core / 2) < half_height(core))
        np.copyto(canvas.labels[0, rows], (header * Y_UNIT).astype(np.int16), where=own)
        canvas.labels[1, rows][own] = core * CORE_UNIT
    return grey, canvas.labels
