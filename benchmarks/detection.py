"""Whether spoiled lines are accounted for, whether text is invented, and what each stage costs."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from measure import PAGE_SETS, dev_pages, heading, row, scans_in
from rapidfuzz import fuzz

import digitize
from digitize.api.catalogue import load_recognizer
from digitize.ingest.documents import load_scan
from digitize.ocr.detect import default_detector
from digitize.ocr.prepare.frame import Pyramid
from digitize.ocr.recognize.review import review
from digitize.ocr.recognize.strips import cut_strips
from digitize.page import Line, Page

SETS = (*PAGE_SETS, "san_broken_type")
SPOILS = ("blurred", "dragged", "cut", "faded")
#: A line counts as read if some stretch of the page's text is this like it, out of 100.
LIKENESS = 80
#: Otherwise it counts as reported if this share of its length is in unread regions.
COVERED = 0.5


def spoiled(data: Path, _scratch: Path, step: int = 3) -> None:
    """Every third dev page, with 10 to 50% of the lines that it reads well spoiled."""
    rng, counts, clean = random.Random(0), Counter(), []
    for scan in scans_in(*(data / "printed" / "dev" / name for name in SETS))[::step]:
        pixels = load_scan(scan).pixels.copy()
        page = next(digitize.read(pixels))
        clean.append(page.unread)
        chosen = spoil_lines(rng, page, pixels)
        after = next(digitize.read(pixels))
        for line, kind in chosen:
            counts[kind, fate(line, after)] += 1
    heading("Spoiled lines", "Number", "Read %", "Reported unread %", "Lost in silence %")
    for name, kinds in ({kind: [kind] for kind in SPOILS} | {"All": SPOILS}).items():
        _fates(name, [sum(counts[k, f] for k in kinds) for f in ("read", "reported", "lost")])
    heading("Clean pages", "Mean `unread` %", "Most %")
    row(len(clean), 100 * float(np.mean(clean)), 100 * float(max(clean)))


def _fates(name: str, counts: list[int]) -> None:
    row(name, sum(counts), *(100 * count / sum(counts) for count in counts))


def spoil_lines(rng: random.Random, page: Page, pixels: np.ndarray) -> list[tuple[Line, str]]:
    share = rng.uniform(0.1, 0.5)
    sound = [line for line in page.lines if len(line.text) > 15 and not line.words[0].row]
    chosen = [(line, rng.choice(SPOILS)) for line in sound if rng.random() < share]
    for line, kind in chosen:
        left, top, right, bottom = line.box
        spoil(rng, pixels[top:bottom, left:right], kind)
    return chosen


def spoil(rng: random.Random, line: np.ndarray, kind: str) -> None:
    height, paper = len(line), np.percentile(line, 80)
    if kind == "blurred":
        line[:] = cv2.GaussianBlur(line.copy(), (0, 0), height * rng.uniform(0.06, 0.25))
    elif kind == "dragged":
        line[:] = cv2.blur(line.copy(), (round(height * rng.uniform(0.3, 1.5)), 1))
    elif kind == "cut":
        at = round(height * rng.uniform(0.4, 0.6))
        line[rng.choice((slice(at), slice(at, None)))] = paper
    else:
        line[:] = paper - (paper - line) * rng.uniform(0.1, 0.35)


def fate(line: Line, page: Page) -> str:
    left, top, right, bottom = line.box
    middle = (top + bottom) // 2
    level = (word.text for word in page.words if word.box.top < bottom and top < word.box.bottom)
    text = " ".join(level).ljust(len(line.text))
    if fuzz.partial_ratio(line.text, text) >= LIKENESS:
        return "read"
    covered, slack = np.zeros(right - left, bool), (bottom - top) // 4
    for box in (region.box for region in page.regions if region.role == "unread"):
        if box.top - slack < middle < box.bottom + slack:
            covered[max(0, box.left - left) : max(0, box.right - left)] = True
    return "reported" if covered.mean() >= COVERED else "lost"


def invented(data: Path, _scratch: Path, step: int = 6) -> None:
    """Pages with nothing to read on them."""
    scans = scans_in(*(data / "printed" / "dev" / name for name in SETS))[::step]
    heading("Pages with no text", "Number", "With any text given", "Characters given")
    for name, images in (("Show-through", _versos(scans)), ("Noise", _noises())):
        given = [len("".join(next(digitize.read(image)).text.split())) for image in images]
        row(name, len(given), sum(map(bool, given)), sum(given))


def _versos(scans: list[Path]) -> Iterator[np.ndarray]:
    """The blank back of each page: its print mirrored, soft and pale."""
    rng = random.Random(0)
    for scan in scans:
        front = load_scan(scan).pixels
        back = cv2.GaussianBlur(front[:, ::-1], (0, 0), len(front) * rng.uniform(0.0002, 0.001))
        yield (235 - (255 - back) * rng.uniform(0.1, 0.4)).astype(np.uint8)


def _noises() -> Iterator[np.ndarray]:
    numbers = np.random.default_rng(0)
    for size in ((900, 1200), (300, 60)):
        for grain in (1, 2, 4, 8, 16):
            field = numbers.standard_normal((size[1] // grain, size[0] // grain))
            field = cv2.resize(field, size, interpolation=cv2.INTER_CUBIC)
            for tones in (128 + 60 * field, 220 + 15 * field, 255 * (field < 1.5)):
                yield tones.clip(0, 255).astype(np.uint8)


def finding(data: Path, _scratch: Path) -> None:
    """The cost of finding, cutting and reviewing lines, on the whole dev pages."""
    cv2.setNumThreads(1)
    detector, recognizer, spent = default_detector(), load_recognizer("hog-line"), Counter()

    def timed(stage, function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        spent[stage] += time.process_time() - start
        return result

    scans = dev_pages(data)
    detector.detect(Pyramid(load_scan(scans[0]).pixels))
    for scan in scans:
        found = timed("Find lines", detector.detect, Pyramid(load_scan(scan).pixels))
        strips = timed("Cut strips", cut_strips, found.frame, found.tracks)
        timed("Review", review, timed("Read them once", recognizer.read, strips), found)
    heading("Stage", "CPU ms a page")
    for stage, seconds in spent.items():
        row(stage, 1000 * seconds / len(scans))
