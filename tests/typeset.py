"""Pages set in imaginary type and handed straight to layout, with no pixels read and no weights."""

import itertools
import math

import numpy as np
from specimens import prose

from digitize import script
from digitize.ingest.scan import Scan
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import Track
from digitize.ocr.layout.stages import lay_out
from digitize.ocr.prepare.frame import Frame, Pyramid
from digitize.ocr.recognize.readings import Akshara, Reading, ReadWord
from digitize.ocr.recognize.review import Review

CORE, PITCH, LETTER, SPACE = 10, 27, 11, 5
HINDI = [word for word in prose.HINDI.split() if script.words(word) == [word]]


def width_of(text, size=1):
    return size * sum(SPACE if char == " " else LETTER for char in script.clusters(text))


class Forme:
    """Each method that sets text returns it as it should be read."""

    def __init__(self, width=900, height=1300):
        self.pixels = np.full((height, width), 250, np.uint8)
        self.lines, self.level, self.upright, self.pictures, self.unread = [], [], [], [], []
        self._words = itertools.cycle(HINDI)
        #: Where the last paragraph left off.
        self.y = 0

    def words(self, count):
        return " ".join(itertools.islice(self._words, count))

    def put(self, x, y, text, size=1, right=None):
        """Justified, if it is given its right edge."""
        words = text.split()
        spare = (right - x - width_of(text, size)) / max(len(words) - 1, 1) if right else 0
        spans = []
        for word in words:
            spans.append((word, x, x + width_of(word, size)))
            x = spans[-1][2] + SPACE * size + spare
        self.lines.append((y, size, spans))
        return text

    def centre(self, x, y, text, size=1):
        return self.put(x - width_of(text, size) / 2, y, text, size)

    def paragraph(
        self, left, right, top, count, size=1, indent=25, closed=True, mark="", pitch=PITCH
    ):
        lines = []
        for number in range(count):
            start = left + (max(indent, 0) if number == 0 else max(-indent, 0))
            last = closed and number == count - 1
            text = f"{mark * (number == 0)} {self.words(1)}".strip()
            while width_of(text, size) < (right - start) / (1 + last) - 5 * LETTER * size:
                text += " " + self.words(1)
            y = top + number * pitch * size
            lines.append(self.put(start, y, text + "।" * last, size, None if last else right))
        self.y = top + count * pitch * size
        return " ".join(lines)

    def rule(self, left, top, right, bottom):
        (self.level if top == bottom else self.upright).append((left, top, right + 1, bottom + 1))

    def grid(self, xs, ys):
        for y in ys:
            self.rule(xs[0], y, xs[-1], y)
        for x in xs:
            self.rule(x, ys[0], x, ys[-1])

    def page(self, curl=0.0, lean=0.0, longest=99):
        """Its lines sag by `curl`, its margins `lean`, and no piece has over `longest` words."""
        height, width = self.pixels.shape

        def reading(y, size, spans):
            spans = [(word, left + lean * y, right + lean * y) for word, left, right in spans]
            xs = np.linspace(spans[0][1], spans[-1][2], 8)
            ys = y + curl * np.sin(math.pi * xs / width)
            track = Track(xs[0], xs[-1], xs, ys, CORE * size)
            return Reading(_Strip(track), [_word(*span, track) for span in spans])

        readings = [
            reading(y, size, spans[start : start + longest])
            for y, size, spans in self.lines[::-1]
            for start in range(0, len(spans), longest)
        ]
        level, upright, pictures, unread, none = (
            np.array(boxes, float).reshape(-1, 4)
            for boxes in (self.level, self.upright, self.pictures, self.unread, [])
        )
        frame = Frame(Pyramid(self.pixels), np.eye(2, 3), CORE, 0, 0.0)
        found = Detection(frame, [r.track for r in readings], level, upright, pictures, none)
        scan = Scan(self.pixels, width, height)
        return lay_out(Review(readings, unread, 0.0, False), found, scan, "", 1)

    def regions(self, **distortions):
        """Each one's role, with + if it continues, and its text. A table's rows are kept apart."""
        page = self.page(**distortions)
        return [
            (
                region.role + "+" * region.continues,
                ("\n" if region.role == "table" else " ").join(
                    line.text for line in page.lines if line.region == region.number
                ),
            )
            for region in page.regions
        ]


class _Strip:
    def __init__(self, track):
        self.track = track


def _word(text, left, right, track):
    clusters, top = script.clusters(text), float(track.header(left))
    edges = itertools.pairwise(np.linspace(left, right, len(clusters) + 1).tolist())
    return ReadWord(
        [
            Akshara(cluster, 1.0, start, top, end, top + track.core)
            for cluster, (start, end) in zip(clusters, edges, strict=True)
        ],
        1.0,
    )
