"""`eigenspace-periodic`: match a character by the zero crossings of its turning projections."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import fft

from digitize.arrays import Array
from digitize.classifiers.base import distance_scores
from digitize.classifiers.eigenspace import Eigenspace

#: Each glyph is compared at every angle, so only this many fit the cache.
SLID_AT_ONCE = 16
#: The weight of the zero crossings in a score. The values have the rest.
CROSSINGS = 0.25
#: This makes its confidence the share that it gets right, in fonts that it has not seen.
TEMPERATURE = 1.8


@dataclass(repr=False, eq=False)
class PeriodicEigenspace(Eigenspace):
    """The unknown is turned through a circle, so that each dimension gives a periodic function.

    The rule of comparison: reduce each function to its signs, which keeps just the number and
    spacing of its zero crossings. Slide these along the character's own functions, and sum the
    character's values where the signs agree, less those where they differ. The shift with the
    best sum is the angle. Signs alone confuse shapes in unfamiliar fonts, so the distance
    between the functions' values at that shift counts too.
    """

    method = "eigenspace-periodic"

    @cached_property
    def _waves(self) -> tuple[Array, Array, Array]:
        """As many curves for each class, their spectra, and all the spaces' axes.

        Curves are (class, curve, angle, dimension); spectra (class, frequency, dimension, curve).
        """
        most = np.arange(self.counts_.max())
        curves = np.array([own[most % len(own)] for own in self._curves])
        swings = curves - curves.mean(axis=2, keepdims=True)
        swings /= np.maximum(abs(swings).sum(axis=(2, 3), keepdims=True), 1e-9)
        spectra = np.ascontiguousarray(fft.rfft(swings, axis=2).conj().transpose(0, 2, 3, 1))
        return curves, spectra, np.hstack(list(self.spaces_))

    def _match(self, glyphs: Array) -> tuple[Array, Array]:
        if self.angles == 1:
            return super()._match(glyphs)
        batches = (glyphs[n : n + SLID_AT_ONCE] for n in range(0, len(glyphs), SLID_AT_ONCE))
        scores, angles = np.concatenate([self._compare(batch) for batch in batches], axis=2)
        return scores.T / TEMPERATURE, angles.T

    def _compare(self, glyphs: Array) -> Array:
        """Scores and angles, each (class, glyph)."""
        (shares, turns), curves = self._slide(glyphs), self._waves[0]
        inside, outside = self._project(glyphs)
        labels, own = np.arange(len(curves))[:, None, None], np.arange(curves.shape[1])
        before, after = (curves[labels, own, (turns.astype(int) + n) % self.angles] for n in (0, 1))
        points = before + (after - before) * (turns % 1)[..., None]
        distances = outside[..., None] + np.square(inside[:, :, None] - points).sum(axis=3)
        scores = CROSSINGS * distance_scores(1 - shares) + (1 - CROSSINGS) * distance_scores(
            distances
        )
        both = np.array([scores, turns * 360 / self.angles % 360])
        return np.take_along_axis(both, scores.argmax(axis=2)[None, ..., None], axis=3)[..., 0]

    def _slide(self, glyphs: Array) -> tuple[Array, Array]:
        """For each class, glyph and curve: the best share of the possible sum, and its turn."""
        _, spectra, spaces = self._waves
        reduced = self._turned(glyphs) @ self.axes_
        swings = (reduced - reduced.mean(axis=1, keepdims=True)).reshape(-1, len(spaces)) @ spaces
        signs = np.sign(swings).reshape(len(glyphs), self.angles, -1, self.dimensions)
        waves = fft.rfft(signs.transpose(2, 1, 0, 3), axis=1)
        agreement = fft.irfft(waves @ spectra, self.angles, axis=1)
        shift = agreement.argmax(axis=1, keepdims=True)
        before, peak, after = (
            np.take_along_axis(agreement, (shift + n) % self.angles, axis=1)[:, 0]
            for n in (-1, 0, 1)
        )
        between = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)
        top = np.minimum(peak + (after - before) * between / 4, 1)
        return top, (-(shift[:, 0] + between) % self.angles).astype(np.float32)
