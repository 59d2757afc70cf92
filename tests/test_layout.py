import random

import cv2
import numpy as np
import pytest
from helpers import needs_shaping
from specimens.judge import judge
from specimens.layouts import KINDS, specimen

import digitize
from digitize.arrays import connected_groups
from digitize.ocr.prepare.blobs import Blobs
from digitize.ocr.prepare.skew import measure_skew


@needs_shaping
@pytest.mark.parametrize("kind", KINDS)
def test_every_line_is_read_once_and_in_order(kind):
    image, lines = specimen(kind, seed=0)
    (page,) = digitize.read(image)
    assert judge(lines, page.text) == ([], [], True)
    assert [line.count("\t") for line in page.text.splitlines()] == [
        line.count("\t") for line in lines
    ]


@needs_shaping
@pytest.mark.parametrize("kind", ["ruled table", "aligned table"])
def test_tables_fill_row_and_column(kind):
    image, lines = specimen(kind, seed=1)
    table = [line.split("\t") for line in lines if "\t" in line]
    cells = {(word.row, word.column) for word in next(digitize.read(image)).words}
    assert cells == {(None, None)} | {
        (r, c) for r, row in enumerate(table, 1) for c in range(1, len(row) + 1)
    }


def test_blobs_agree_with_opencv():
    rng = np.random.default_rng(0)
    for _ in range(50):
        mask = (rng.random(rng.integers(1, 60, 2)) < rng.random()).view(np.uint8)
        _, _, stats, centres = cv2.connectedComponentsWithStats(mask)
        blobs = Blobs.of(mask)
        measured = np.column_stack([blobs.boxes[:, :2], blobs.widths, blobs.heights, blobs.areas])
        assert measured[1:].tolist() == stats[1:].tolist()
        assert np.column_stack([blobs.xs, blobs.ys])[1:] == pytest.approx(centres[1:] + 0.5)


def test_connected_groups_agree_with_scipy():
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rng = np.random.default_rng(0)
    for _ in range(50):
        a, b = rng.integers(0, 40, (2, rng.integers(0, 50)))
        _, expected = connected_components(
            coo_array((np.ones(len(a)), (a, b)), (40, 40)), directed=False
        )
        groups = connected_groups(40, a, b)
        assert ((groups[:, None] == groups) == (expected[:, None] == expected)).all()


def test_skew_is_measured_to_a_fifth_of_a_degree():
    rng, lines = random.Random(0), np.zeros((900, 900), np.uint8)
    for top in range(200, 700, 25):
        lines[top : top + 3, 150:750] = 1
    for angle in (rng.uniform(-15, 15) for _ in range(20)):
        turned = cv2.warpAffine(lines, cv2.getRotationMatrix2D((450, 450), angle, 1), (900, 900))
        assert measure_skew(turned) == pytest.approx(angle, abs=0.2)
