"""What the review makes of readings, with no model."""

import numpy as np
import pytest

from digitize.ocr import strip
from digitize.ocr.detect.detection import Detection
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame, Pyramid
from digitize.ocr.recognize.alphabet import FOREIGN
from digitize.ocr.recognize.readings import Akshara, Reading, ReadWord
from digitize.ocr.recognize.review import review
from digitize.ocr.recognize.strips import Strip

NONE = np.zeros((0, 4))
WHITE = Frame(Pyramid(np.full((600, 600), 255, np.uint8)), np.eye(2, 3), 10, 0, 0)
LINE = "कमल नयन पवन गगन चमक"


def line(text, y, confidence=0.99, left=50, length=None, ground=1.0, handwritten=False):
    """Each character, and each space, is one core of ten pixels wide."""
    right = left + 10 * (length or len(text))
    track = Track(left, right, np.array([left, right]), np.array([y, y]), 10, score=0.9)
    xs, words, x = np.arange(left, right, 10 / strip.CORE), [], left
    for word in text.split():
        at = range(x, x + 10 * len(word), 10)
        aksharas = [
            Akshara(c, confidence, a, y, a + 10, y + 10) for c, a in zip(word, at, strict=True)
        ]
        words.append(ReadWord(aksharas, confidence))
        x += 10 * (len(word) + 1)
    image = np.full((strip.HEIGHT, len(xs)), 200, np.uint8)
    return Reading(Strip(image, track, xs, 0 * xs + y, ground=ground), words, handwritten)


def reviewed(*others, confidence=0.99):
    readings = [line(LINE, y, confidence) for y in (50, 75, 100)] + list(others)
    return review(readings, Detection(WHITE, [r.track for r in readings], NONE, NONE, NONE, NONE))


def test_spoiled_lines_become_one_unread_block():
    text = reviewed(line(LINE, 125, 0.6), line("", 147, length=len(LINE)))
    assert len(text.readings) == 3
    assert text.unread.tolist() == [[50, 121, 240, 161]]
    assert text.unread_share == pytest.approx(2 / 5)


def test_handwriting_and_hard_pages_are_kept_though_unsure():
    assert len(reviewed(line(LINE, 125, 0.8, handwritten=True)).readings) == 4
    assert len(reviewed(confidence=0.6).readings) == 3


def test_a_smear_that_passes_for_handwriting_is_unread():
    text = reviewed(line(LINE, 125, 0.6, handwritten=True))
    assert (len(text.readings), text.unread_share) == (3, 0.25)


def test_handwriting_in_a_photograph_is_unread():
    text = reviewed(
        line(LINE, 200, 0.85, ground=0.6, handwritten=True), line(LINE, 300, ground=0.6)
    )
    assert [reading.track.ys[0] for reading in text.readings] == [50, 75, 100, 300]
    assert len(text.unread) == 1


def test_ink_that_a_line_passes_over_is_unread():
    text = reviewed(line("कमल नयन", 125, length=len(LINE)))
    assert len(text.readings) == 4
    assert text.unread[:, [0, 2]].tolist() == [[120, 240]]


def test_a_word_in_another_script_counts_as_unread():
    text = reviewed(line(f"{FOREIGN * 3} नयन पवन गगन चमक", 125))
    assert (len(text.readings), len(text.unread)) == (4, 0)
    assert text.unread_share == pytest.approx(3 / (4 * len(LINE)))


def test_a_lone_sign_is_text_only_in_a_row_and_a_lone_digit_anywhere():
    text = reviewed(line("-", 75, left=400), line("-", 300), line("७", 500))
    assert [(r.text, r.track.ys[0]) for r in text.readings[3:]] == [("-", 75), ("७", 500)]


def test_blank_means_no_ink():
    assert review([], Detection(WHITE, [], NONE, NONE, NONE, NONE)).blank
    assert not review([], Detection(WHITE, [], NONE, NONE, np.array([[0, 0, 99, 99]]), NONE)).blank
