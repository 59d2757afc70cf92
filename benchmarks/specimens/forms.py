"""Filled forms with known fields. Sizes are in ems of the printed type."""

import random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from digitize.page import Box
from digitize.page.fields import TICKED, UNTICKED
from specimens.canvas import Canvas, numeral
from specimens.pens import Hand, cropped

WRITTEN = (
    "नाम", "पिता का नाम", "माता का नाम", "गाँव", "ज़िला", "व्यवसाय",
    "पूर्ण नाव", "तालुका", "राहण्याचे ठिकाण", "थर", "जन्मस्थान", "बुवाको नाम",
    "शाखा", "डाकघर", "राज्य", "विद्यालय", "Name", "District",
)  # fmt: skip
NUMBERED = (
    "खाता संख्या", "पिन कोड", "मोबाइल", "जन्म तिथि", "राशि", "खाते क्रमांक",
    "दिनांक", "नागरिकता नम्बर", "अनुक्रमांक", "वडा नम्बर", "Account No",
)  # fmt: skip
CHOICES = {
    "लिंग": "पुरुष महिला अन्य",
    "विवाहित": "हाँ नहीं",
    "खाते का प्रकार": "बचत चालू",
    "माध्यम": "हिंदी मराठी नेपाली",
    "क्षेत्र": "ग्रामीण शहरी",
}
PLEDGES = "मुझे सभी नियम स्वीकार हैं", "सूचना डाक से भेजें", "प्रमाण पत्र संलग्न है"
#: The form reader was developed on these.
TUNING = ("aligned", "flowing", "labels above")
#: These are for measuring only.
HELD_OUT = ("two columns", "captions", "bilingual", "declaration")
MARGIN, WIDTH, HEIGHT = 110, 1654, 2100


class Truth(NamedTuple):
    kind: str
    label: str
    value: str
    box: Box


class Form(Canvas):
    def __init__(self, rng: random.Random, hand: Hand, height: int = HEIGHT) -> None:
        super().__init__(rng, WIDTH, height)
        self.hand, self.truths = hand, list[Truth]()
        self.ink = np.zeros((height, WIDTH), np.uint8)
        self.line = rng.choice(["dots", "dots", "dashes", "solid", "box"])
        self.comb = rng.choice(["joined", "joined", "apart", "ticks"])
        self.cell = round(self.size * rng.uniform(1.45, 2.0))
        self.square = round(self.size * rng.uniform(0.7, 1.1))
        self.rule, self.tone = rng.choice((2, 2, 3)), rng.choice((0, 0, 60, 120))
        self.colon, self.box_first = rng.choice((":", " :", "")), rng.random() < 0.7
        self.dot_pitch = self.size * rng.uniform(0.2, 0.38)
        self.hand_height = self.size * rng.uniform(1.15, 1.6)

    def questions(self, count: int) -> list[tuple[str, str]]:
        kinds = ("line", WRITTEN, 0.5), ("comb", NUMBERED, 0.3), ("choice", list(CHOICES), 0.2)
        asked = [
            (kind, label)
            for kind, labels, share in kinds
            for label in self.rng.sample(labels, max(1, round(share * count)))
        ]
        return self.rng.sample(asked, len(asked))

    def label(self, x: float, y: float, text: str) -> float:
        """Where it ends."""
        self.put(x, y, text + self.colon)
        return x + self.width(text + self.colon) + 0.5 * self.size

    def answer(
        self, kind: str, label: str, left: float, right: float, y: float, name: str = ""
    ) -> None:
        """A blank on this baseline, filled in. `name` is the label as it should be read."""
        if kind == "choice":
            value, right = self._choice(CHOICES[label].split(), left, right, y)
        else:
            value, right = (self._comb if kind == "comb" else self._line)(left, right, y)
        box = Box(*map(round, (left, y - self.size, right, y + 0.3 * self.size)))
        self.truths.append(Truth(kind, name or label, value, box))

    def pledge(self, x: float, y: float) -> None:
        text, ticked = self.rng.choice(PLEDGES), self.rng.random() < 0.6
        self.put(self.box(x, y, ticked) + 0.5 * self.size, y, text)
        box = Box(*map(round, (x, y - self.square, x + self.square, y)))
        self.truths.append(Truth("choice", text, TICKED if ticked else UNTICKED, box))

    def _line(self, left: float, right: float, y: float) -> tuple[str, float]:
        rng, em = self.rng, self.size
        if self.line == "box":
            self.draw.rectangle(
                (left, y - 1.4 * em, right, y + 0.6 * em), None, self.tone, self.rule
            )
        elif self.line == "solid":
            self.draw.line((left, y + 3, right, y + 3), self.tone, self.rule)
        else:
            dash = (self.line == "dashes") * self.dot_pitch
            for x in np.arange(left, right - dash, self.dot_pitch + dash):
                self.draw.rectangle(
                    (x, y - self.rule + bool(dash), x + self.rule + dash, y), self.tone
                )
        x, words = left + em * rng.uniform(0.3, 1.5), []
        for text, image in rng.sample(self.hand.words, rng.choice((0, 1, 1, 1, 2, 2, 2, 3))):
            ink = self.scaled(image, self.hand_height * rng.uniform(0.9, 1.1))
            if x + ink.shape[1] < right - 0.2 * em:
                self.write(ink, x, y + em * rng.uniform(-0.25, 0.25) - len(ink))
                x += ink.shape[1] + em * rng.uniform(0.6, 1.1)
                words.append(text)
        return " ".join(words), right

    def _comb(self, left: float, right: float, y: float) -> tuple[str, float]:
        rng, side = self.rng, self.cell
        pitch = round(side * (1.18 if self.comb == "apart" else 1))
        count = min(rng.randint(4, 12), int((right - left) / pitch))
        left, bottom = round(left), round(y + side / 2 - 0.3 * self.size)
        digits = rng.choices(self.hand.digits, k=count - rng.choice((0, 0, 1)))
        for x in range(left, left + count * pitch, pitch):
            corners = [
                (x, bottom - side // 3),
                (x, bottom),
                (x + side, bottom),
                (x + side, bottom - side // 3),
            ]
            if self.comb != "ticks":
                corners += [(x + side, bottom - side), (x, bottom - side), corners[0]]
            self.draw.line(corners, self.tone, self.rule)
        for n, (_, image) in enumerate(digits):
            ink = self.scaled(image, side * rng.uniform(0.55, 0.8), side * 0.72)
            x, y = (side * rng.gauss(0.5, 0.06) for _ in range(2))
            self.write(ink, left + n * pitch + x - ink.shape[1] / 2, bottom - y - len(ink) / 2)
        return "".join(text for text, _ in digits), left + count * pitch

    def _choice(self, names: list[str], x: float, right: float, y: float) -> tuple[str, float]:
        em = self.size
        while len(names) > 2 and x + sum(self.width(name) + 3 * em for name in names) > right:
            names = names[:-1]
        chosen, x = self.rng.choice(names), x + 0.8 * em
        for name in names:
            if self.box_first:
                x = self.box(x, y, name == chosen) + 0.4 * em
            self.put(x, y, name)
            x += self.width(name)
            if not self.box_first:
                x = self.box(x + 0.4 * em, y, name == chosen)
            x += 1.4 * em
        return chosen, x - 1.4 * em

    def box(self, x: float, y: float, ticked: bool) -> float:
        side, top = self.square, y - 0.3 * self.size - self.square / 2
        self.draw.rectangle((x, top, x + side, top + side), None, self.tone, 2)
        tick = [
            [(0.15, 0.5), (0.4, 0.85), (self.rng.uniform(0.85, 1.3), self.rng.uniform(-0.4, 0.1))]
        ]
        cross = [[(0.1, 0.1), (0.9, 0.9)], [(0.9, 0.1), (0.1, 0.9)]]
        for stroke in self.rng.choice((tick, tick, cross)) * ticked:
            shaken = [[value + self.rng.gauss(0, 0.06) for value in point] for point in stroke]
            points = (np.array(shaken) * side + (x, top)).astype(np.int32)
            cv2.polylines(self.ink, [points], False, 255, 2, cv2.LINE_AA)
        return x + side

    def scaled(self, image: np.ndarray, height: float, widest: float = WIDTH) -> np.ndarray:
        ink = cropped(image)
        scale = height / len(ink)
        size = max(2, round(min(scale * ink.shape[1], widest))), round(height)
        return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)

    def write(self, ink: np.ndarray, x: float, y: float) -> None:
        window = self.ink[round(y) :, round(x) :][: len(ink), : ink.shape[1]]
        np.maximum(window, ink[: len(window), : window.shape[1]], out=window)

    def filled(self) -> Image.Image:
        pen = 1 - self.ink * np.float32(self.rng.uniform(0.65, 0.9) / 255)
        return Image.fromarray((np.asarray(self.image) * pen).astype(np.uint8))


def filled_form(
    layout: str, seed: int, hand: Hand, count: int = 12
) -> tuple[Image.Image, list[Truth]]:
    form = Form(random.Random(seed), hand, 560 + 135 * count)
    form.put(WIDTH / 2, 130, "आवेदन पत्र", 1.5, "ms")
    form.put(MARGIN, 215, "कृपया सभी जानकारी साफ़ अक्षरों में भरें और प्रपत्र कार्यालय में जमा करें।")
    y = _LAYOUTS[layout](form, form.questions(count), 330)
    form.pledge(MARGIN, y)
    return form.filled(), form.truths


def scanned(image: Image.Image, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Tilted, blurred, grainy and compressed, at 150 to 250 dpi; and the matrix that moved it."""
    rng, scale = random.Random(seed), (0.75, 1, 1.25)[seed % 3]
    matrix = (
        cv2.getRotationMatrix2D((WIDTH / 2, image.height / 2), rng.uniform(-1.5, 1.5), 1) * scale
    )
    size = round(image.width * scale), round(image.height * scale)
    grey = cv2.warpAffine(
        cv2.GaussianBlur(np.asarray(image), (0, 0), 0.6), matrix, size, borderValue=255
    )
    grain = np.random.default_rng(seed).integers(0, 14, grey.shape, np.uint8)
    grey = cv2.addWeighted(grey, rng.uniform(0.8, 0.92), grain, 1, 8)
    return cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], 0), matrix


def _aligned(form: Form, asked: list[tuple[str, str]], y: float) -> float:
    left = MARGIN + max(form.width(label) for _, label in asked) + 3.5 * form.size
    numbered, pitch = form.rng.random() < 0.5, form.size * form.rng.uniform(2.6, 3.4)
    for number, (kind, label) in enumerate(asked, 1):
        form.label(MARGIN, y, f"{numeral(number)}. " * numbered + label)
        form.answer(kind, label, left, WIDTH - MARGIN, y)
        y += pitch
    return y


def _flowing(form: Form, asked: list[tuple[str, str]], y: float) -> float:
    pitch = form.size * form.rng.uniform(2.6, 3.2)
    while asked:
        count = form.rng.choice((1, 2, 2))
        edges = [MARGIN, *[WIDTH * form.rng.uniform(0.47, 0.53)] * (count - 1), WIDTH - MARGIN]
        for (kind, label), left, right in zip(asked, edges, edges[1:], strict=False):
            form.answer(kind, label, form.label(left, y, label), right - form.size, y)
        asked, y = asked[count:], y + pitch
    return y


def _stacked(form: Form, asked: list[tuple[str, str]], y: float, below: bool = False) -> float:
    em = form.size
    for n, (kind, label) in enumerate(asked):
        left, top = MARGIN + n % 2 * 750, y + n // 2 * 5.2 * em
        caption = below and kind != "choice"
        form.label(left, top + 3.6 * em * caption, label)
        form.answer(kind, label, left, left + 660, top + (1.9 if below else 2.1) * em)
    return top + 5.6 * em


def _two_columns(form: Form, asked: list[tuple[str, str]], y: float) -> float:
    """In a frame, with rows that are not level with each other."""
    half, em, ends = len(asked) // 2, form.size, []
    for left, own, pitch in ((MARGIN, asked[:half], 3.0), (WIDTH / 2 + 20, asked[half:], 3.7)):
        for n, (kind, label) in enumerate(own):
            top = y + n * pitch * em
            form.answer(kind, label, form.label(left, top, label), left + 670, top)
        ends.append(top + 2 * em)
    form.draw.rectangle((MARGIN - 30, y - 2 * em, WIDTH - MARGIN + 40, max(ends)), None, 0, 3)
    form.draw.line((WIDTH / 2 - 8, y - 2 * em, WIDTH / 2 - 8, max(ends)), 0, 2)
    return max(ends) + 2 * em


def _bilingual(form: Form, asked: list[tuple[str, str]], y: float) -> float:
    """Labels of two lines, and a column of colons."""
    em = form.size
    for kind, label in asked:
        english = form.rng.choice(("Applicant", "Guardian", "Office use", "Details"))
        form.put(MARGIN, y - 0.55 * em, label)
        form.put(MARGIN, y + 0.65 * em, english, 0.85)
        form.put(MARGIN + 9 * em, y, ":")
        form.answer(kind, label, MARGIN + 10 * em, WIDTH - MARGIN, y, f"{label} {english}")
        y += 3.6 * em
    return y


def _declaration(form: Form, asked: list[tuple[str, str]], y: float) -> float:
    """Blanks in running text, which may part a label from its blank at a line's end."""
    em, x = form.size, MARGIN
    form.colon, form.line = "", form.line.replace("box", "dots")
    for kind, label in asked:
        room = em * (13 if kind == "choice" else form.rng.uniform(8, 13))
        if x + form.width(label) + room * (kind != "line") > WIDTH - MARGIN:
            x, y = MARGIN, y + 2.7 * em
        x = form.label(x, y, label)
        if x + room > WIDTH - MARGIN + em:
            x, y = MARGIN, y + 2.7 * em
        form.answer(kind, label, x, x + room, y)
        x = form.truths[-1].box.right + (1.6 if kind == "choice" else 0.5) * em
    return y + 3 * em


_LAYOUTS = {
    "aligned": _aligned,
    "flowing": _flowing,
    "labels above": _stacked,
    "two columns": _two_columns,
    "captions": lambda *given: _stacked(*given, below=True),
    "bilingual": _bilingual,
    "declaration": _declaration,
}
