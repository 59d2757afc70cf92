"""The rotation-invariant matchers: each character turns along a curve in its own space."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.classifiers.base import (
    GlyphClassifier,
    distance_scores,
    principal_axes,
)
from digitize.classifiers.glyph import SIZE, Framing
from digitize.classifiers.neighbours import Neighbours, as_targets, squared_distances, with_ones

#: Points on a curve, for finding the nearest curve.
COARSE_POINTS = 120
#: And then for finding the angle on it.
FINE_POINTS = 1000
#: This many of the nearest classes are measured finely.
FINALISTS = 4
#: Fainter glyphs are not raised to unit length, or an empty zone would be all noise.
LEAST_NORM = 5.0


@dataclass(repr=False, eq=False)
class Eigenspace(GlyphClassifier):
    """The nearest curve gives the character, and its nearest point the angle.

    Train it on upright characters. The published matcher is `curves=1, blur=0, residual=False`,
    with `dimensions` from 3 to 35.
    """

    method = "eigenspace"

    dimensions: int = 35
    #: Each example is turned to this many angles. With 1 it matches upright characters only.
    angles: int = 36
    #: The most curves a class. Further examples are averaged, by likeness, into so many.
    curves: int = 8
    blur: float = 1.0
    #: Whether the distance from a character's space counts, as well as that within it.
    residual: bool = True
    #: All characters' spaces lie within one of this many dimensions, which keeps models small.
    shared: int = 192
    framing: Framing = "gyration"

    def _fit(self, glyphs: Array, labels: Array) -> None:
        groups = [self._templates(glyphs[labels == n]) for n in range(len(self.classes_))]
        turned = [self._turned(group) for group in groups]
        self.mean_, self.axes_ = principal_axes(
            np.vstack([t.reshape(-1, SIZE**2) for t in turned]), self.shared
        )
        self.centres_ = np.zeros((len(groups), self.axes_.shape[1]), np.float32)
        self.spaces_ = np.zeros((*self.centres_.shape, self.dimensions), np.float32)
        knots = []
        for n, vectors in enumerate(turned):
            reduced = (vectors - self.mean_) @ self.axes_
            rows = reduced.reshape(-1, reduced.shape[-1])
            self.centres_[n] = rows.mean(axis=0)
            axes = np.linalg.svd(rows - self.centres_[n], full_matrices=False)[2][
                : min(self.dimensions, len(rows) - 1)
            ]
            self.spaces_[n, :, : len(axes)] = axes.T
            knots.append((reduced - self.centres_[n]) @ self.spaces_[n])
        self.knots_, self.counts_ = np.concatenate(knots), np.array([len(k) for k in knots])

    def _templates(self, glyphs: Array) -> Array:
        if len(glyphs) <= self.curves:
            return glyphs
        from sklearn.cluster import KMeans

        rows = np.unique(glyphs.reshape(len(glyphs), -1), axis=0)
        means = (
            KMeans(min(self.curves, len(rows)), n_init=1, random_state=0).fit(rows).cluster_centers_
        )
        return (means if self.blur else means >= 0.5).astype(np.float32).reshape(-1, SIZE, SIZE)

    def _vectors(self, glyphs: Array) -> Array:
        if not self.blur:
            return glyphs.reshape(len(glyphs), -1)
        down = cv2.GaussianBlur(np.eye(SIZE, dtype=np.float32), (1, 0), 0, sigmaY=self.blur)
        rows = (down @ glyphs @ down.T).reshape(len(glyphs), -1)
        return rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), LEAST_NORM)[:, None]

    def _turned(self, glyphs: Array) -> Array:
        """An array (glyph, angle, pixel), turning counter-clockwise."""
        middle = ((SIZE - 1) / 2,) * 2
        # A right angle needs no resampling, so only the first quarter's angles are worked out.
        quarters = 1 if self.angles % 4 else 4
        matrices = [
            cv2.getRotationMatrix2D(middle, 360 * n / self.angles, 1)
            for n in range(self.angles // quarters)
        ]
        turned = [
            cv2.warpAffine(g, m, (SIZE, SIZE), flags=cv2.INTER_CUBIC)
            for g in glyphs
            for m in matrices
        ]
        first = self._vectors(np.array(turned)).reshape(len(glyphs), -1, SIZE, SIZE)
        whole = np.hstack([np.rot90(first, n, axes=(2, 3)) for n in range(quarters)])
        return whole.reshape(len(glyphs), self.angles, -1)

    @cached_property
    def _curves(self) -> list[Array]:
        return np.split(self.knots_, self.counts_.cumsum()[:-1])

    @cached_property
    def _coarse(self) -> list[Array]:
        """Points along each class's curves, `as_targets`."""
        weights = spline(self.angles, COARSE_POINTS) if self.angles > 1 else np.ones((1, 1), "f4")
        return [as_targets(np.concatenate(weights @ curves)) for curves in self._curves]

    @cached_property
    def _upright(self) -> Neighbours:
        """Curves of one point each, in the space that all the classes share."""
        spaces = zip(self._curves, self.spaces_, self.centres_, strict=True)
        points = [centre + curves[:, 0] @ space.T for curves, space, centre in spaces]
        return Neighbours(np.vstack(points), self.counts_)

    def _reduce(self, glyphs: Array) -> tuple[Array, Array]:
        """Each glyph's place in the shared space, and its squared distance from it."""
        centred = self._vectors(glyphs) - self.mean_
        reduced = centred @ self.axes_
        return reduced, np.vecdot(centred, centred) - np.vecdot(reduced, reduced)

    def _project(self, glyphs: Array) -> tuple[Array, Array]:
        """For each class and glyph: its place in that space, and its squared distance from it."""
        reduced, beyond = self._reduce(glyphs)
        inside = reduced @ self.spaces_ - self.centres_[:, None] @ self.spaces_
        outside = squared_distances(self.centres_, reduced) - np.vecdot(inside, inside) + beyond
        return inside, outside * self.residual

    def _match(self, glyphs: Array) -> tuple[Array, Array]:
        if self.angles == 1 and self.residual:
            reduced, beyond = self._reduce(glyphs)
            scores = distance_scores(self._upright.distances(reduced) + beyond[:, None])
            return scores, np.zeros_like(scores)
        inside, outside = self._project(glyphs)
        within, nearest = np.vecdot(inside, inside), np.empty(outside.shape, int)
        for label, points in enumerate(self._coarse):
            apart = with_ones(inside[label]) @ points.T
            nearest[label] = apart.argmin(axis=1)
            within[label] += apart[np.arange(len(apart)), nearest[label]]
        turns = np.zeros_like(within)
        if self.angles > 1:
            curves, turns = np.divmod(nearest, COARSE_POINTS)
            curves += (self.counts_.cumsum() - self.counts_)[:, None]
            turns = turns / COARSE_POINTS
            best = (outside + within).argsort(axis=0)[:FINALISTS], np.arange(len(glyphs))
            within[best], turns[best] = self._refine(inside[best], curves[best], turns[best])
        return distance_scores((outside + within).T), 360 * turns.T

    def _refine(self, places: Array, curves: Array, turns: Array) -> tuple[Array, Array]:
        """The squared distance and turn of the nearest point on each curve, near a coarse turn."""
        reach = FINE_POINTS // COARSE_POINTS
        steps = np.rint(turns * FINE_POINTS).astype(int)[..., None] + np.arange(-reach, reach + 1)
        steps %= FINE_POINTS
        apart = spline(self.angles, FINE_POINTS)[steps] @ self.knots_[curves] - places[..., None, :]
        distances = np.vecdot(apart, apart)
        nearest = np.take_along_axis(steps, distances.argmin(axis=-1, keepdims=True), axis=-1)
        return distances.min(axis=-1), nearest[..., 0] / FINE_POINTS


@cache
def spline(knots: int, points: int) -> Array:
    """The matrix that takes a closed curve's evenly spaced knots to so many points along it."""

    def b_splines(places: Array) -> Array:
        apart = abs(places[:, None, None] - np.arange(knots)[:, None] + knots * np.arange(-2, 3))
        return (np.maximum(2 - apart, 0) ** 3 - 4 * np.maximum(1 - apart, 0) ** 3).sum(axis=2)

    through = np.linalg.inv(b_splines(np.arange(knots)))
    return (b_splines(np.arange(points) * knots / points) @ through).astype(np.float32)
