"""`eigenspace-periodic`: match a character by the zero crossings of its turning projections."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import fft

from digitize.arrays import Array
from digitize.classifiers.base import distance_scores
from digitize.classifiers.eigenspace import Eigenspace

SLID_AT_ONCE = 16


@dataclass(repr=False, eq=False)
class PeriodicEigenspace(Eigenspace):
    """The unknown is turned through a circle, so that each dimension gives a periodic function.

    The rule of comparison: reduce each function to its signs, which keeps just the number and
    spacing of its zero crossings. Slide these along the character's own functions, and sum the
    character's values where the signs agree, less those where they differ. The best share of
    the possible sum picks the character; the shift that gives it is the angle.
    """

    method = "eigenspace-periodic"

    @cached_property
    def _waves(self) -> tuple[Array, Array]:
        """The curves as spectra (class, frequency, dimension, curve), and all the spaces' axes."""
        swings = self.knots_ - self.knots_.mean(axis=1, keepdims=True)
        swings = swings / np.maximum(abs(swings).sum(axis=(1, 2), keepdims=True), 1e-9)
        groups = np.split(fft.rfft(swings, axis=1).conj(), self.counts_.cumsum()[:-1])
        alike = [group[np.arange(self.counts_.max()) % len(group)] for group in groups]
        return np.ascontiguousarray(np.transpose(alike, (0, 2, 3, 1))), np.hstack(
            list(self.spaces_)
        )

    def _match(self, glyphs: Array) -> tuple[Array, Array]:
        if self.angles == 1:
            return super()._match(glyphs)
        parts = [
            self._slide(glyphs[n : n + SLID_AT_ONCE]) for n in range(0, len(glyphs), SLID_AT_ONCE)
        ]
        shares, angles = np.concatenate(parts, axis=2)
        return distance_scores(1 - shares.T), angles.T

    def _slide(self, glyphs: Array) -> Array:
        spectra, spaces = self._waves
        reduced = self._turned(glyphs) @ self.axes_
        swings = (reduced - reduced.mean(axis=1, keepdims=True)).reshape(-1, len(spaces)) @ spaces
        signs = (
            np.sign(swings)
            .reshape(len(glyphs), self.angles, -1, self.dimensions)
            .transpose(2, 1, 0, 3)
        )
        agreement = fft.irfft(fft.rfft(signs, axis=1) @ spectra, self.angles, axis=1)
        curve = agreement.max(axis=1, keepdims=True).argmax(axis=3, keepdims=True)
        agreement = np.take_along_axis(agreement, curve, axis=3)[..., 0]
        shift = agreement.argmax(axis=1, keepdims=True)
        before, peak, after = (
            np.take_along_axis(agreement, (shift + n) % self.angles, axis=1)[:, 0]
            for n in (-1, 0, 1)
        )
        between = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)
        top = np.minimum(peak + (after - before) * between / 4, 1)
        return np.array([top, -(shift[:, 0] + between) * 360 / self.angles % 360])
