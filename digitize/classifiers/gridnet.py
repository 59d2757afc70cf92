"""`grid-net`: a numeral as a 5 x 7 Boolean grid, and a 35-10-10 network of log-sigmoid units."""

from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.classifiers.base import GlyphClassifier, Images
from digitize.classifiers.glyph import INK, ink_of

COLUMNS, ROWS = 5, 7
#: A cell is set where ink covers this share of the fullest cell's.
COVER = 0.38
#: The learning rate starts at this.
FIRST_RATE = 0.01
#: And never passes this.
MOST_RATE = 0.5
#: The share of a step that the next one repeats.
MOMENTUM = 0.9
#: A step that raises the error by this factor is undone.
MOST_RISE = 1.04
#: The rate's factor after such a step.
SLOWER = 0.7
#: And after any other.
FASTER = 1.05
_DRAWN = """
..... .##.. .###. ####. #...# #.... .###. #...# ##### .###.
.###. #..#. #...# ....# .#.#. #...# #.... #...# ...#. #...#
#...# #..#. ....# ..##. ..#.. #...# .###. #.### ..#.. .###.
#...# .##.. ..##. ....# .#.#. .#### #.... #.#.# .#... ..#..
#...# .#... .##.. .###. #...# ....# .#### #..## #.... ...#.
.###. ..##. ...#. ...#. #...# ....# ...#. #...# #...# ....#
..... ...#. ....# ....# .###. ....# ....# .###. .###. ..##.
"""
#: The Marathi numerals from 0 to 9.
IDEAL_NUMERALS = np.array(
    [[[c == "#" for c in row] for row in line.split()] for line in _DRAWN.split("\n")[1:-1]]
).transpose(1, 0, 2)


@dataclass(repr=False, eq=False)
class GridNet(GlyphClassifier):
    """An array of 7 rows and 5 columns is taken as a grid; any other image is reduced to one.

    Each class's ideal is the grid that most of its examples agree on.
    """

    method = "grid-net"

    hidden: int = 10
    #: Sets of ideal and noisy grids, and the spreads of the noise in each.
    noisy_sets: int = 10
    noise: tuple[float, ...] = (0, 0, *[0.1, 0.2, 0.3] * 6)

    def _glyphs(self, images: Images) -> Array:
        return np.array(
            [i if i.shape == (ROWS, COLUMNS) else _grid(i) for i in images], np.float32
        ).reshape(len(images), -1)

    def _fit(self, glyphs: Array, labels: Array) -> None:
        rng, count = np.random.default_rng(0), len(self.classes_)
        means = np.array([glyphs[labels == n].mean(axis=0) for n in range(count)])
        ideals, targets = (
            (means >= means.max(axis=1, keepdims=True) / 2).astype(float),
            np.eye(count),
        )
        self.inner_ = rng.normal(0, 0.3, (ROWS * COLUMNS + 1, self.hidden))
        self.outer_ = rng.normal(0, 0.3, (self.hidden + 1, count))
        self._descend(ideals, targets, goal=0.1, epochs=5000)
        for _ in range(self.noisy_sets):
            noisy = np.vstack(
                [ideals + rng.normal(0, spread, ideals.shape) for spread in self.noise]
            )
            self._descend(noisy, np.tile(targets, (len(self.noise), 1)), goal=0.6, epochs=300)
        self._descend(ideals, targets, goal=0.1, epochs=500)

    def _scores(self, glyphs: Array) -> Array:
        return np.log(self._forward(glyphs)[1] + 1e-9)

    def _forward(self, grids: Array) -> tuple[Array, Array]:
        hidden = _sigmoid(_biased(grids) @ self.inner_)
        return hidden, _sigmoid(_biased(hidden) @ self.outer_)

    def _descend(self, grids: Array, targets: Array, goal: float, epochs: int) -> None:
        """Batch descent on summed squared error, with momentum and an adaptive rate."""
        rate, steps = FIRST_RATE, (np.zeros_like(self.inner_), np.zeros_like(self.outer_))
        hidden, outputs = self._forward(grids)
        for _ in range(epochs):
            if (error := np.square(outputs - targets).sum()) < goal:
                return
            outer = (targets - outputs) * outputs * (1 - outputs)
            inner = outer @ self.outer_[:-1].T * hidden * (1 - hidden)
            steps = (
                MOMENTUM * steps[0] + rate * _biased(grids).T @ inner,
                MOMENTUM * steps[1] + rate * _biased(hidden).T @ outer,
            )
            before = self.inner_, self.outer_, hidden, outputs
            self.inner_, self.outer_ = self.inner_ + steps[0], self.outer_ + steps[1]
            hidden, outputs = self._forward(grids)
            if np.square(outputs - targets).sum() > MOST_RISE * error:
                self.inner_, self.outer_, hidden, outputs = before
                rate, steps = SLOWER * rate, (0 * steps[0], 0 * steps[1])
            else:
                rate = min(FASTER * rate, MOST_RATE)


def _sigmoid(values: Array) -> Array:
    return (1 + np.tanh(values / 2)) / 2


def _biased(rows: Array) -> Array:
    return np.column_stack([rows, np.ones(len(rows))])


def _grid(image: Array) -> Array:
    ink = ink_of(image)
    x, y, width, height = cv2.boundingRect((ink > INK).view(np.uint8))
    cells = cv2.resize(
        ink[y : y + height, x : x + width] if width else ink,
        (COLUMNS, ROWS),
        interpolation=cv2.INTER_AREA,
    )
    return cells > COVER * cells.max()
