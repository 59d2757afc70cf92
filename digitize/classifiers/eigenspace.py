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
    squared_distances,
)
from digitize.classifiers.glyph import SIZE, Framing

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
        for cached in ("_curves", "_coarse", "_waves"):
            self.__dict__.pop(cached, None)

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
        rows = np.array([cv2.GaussianBlur(glyph, (0, 0), self.blur).ravel() for glyph in glyphs])
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), LEAST_NORM)

    def _turned(self, glyphs: Array) -> Array:
        """An array (glyph, angle, pixel), turning counter-clockwise."""
        middle = ((SIZE - 1) / 2,) * 2
        matrices = [
            cv2.getRotationMatrix2D(middle, 360 * n / self.angles, 1) for n in range(self.angles)
        ]
        turned = [
            cv2.warpAffine(g, m, (SIZE, SIZE), flags=cv2.INTER_CUBIC)
            for g in glyphs
            for m in matrices
        ]
        return self._vectors(np.array(turned)).reshape(len(glyphs), self.angles, -1)

    @cached_property
    def _curves(self) -> list[Array]:
        return np.split(self.knots_, self.counts_.cumsum()[:-1])

    def _points(self, label: int, count: int) -> Array:
        knots = self._curves[label]
        points = spline(self.angles, count) @ knots if self.angles > 1 else knots
        return points.reshape(-1, self.dimensions)

    @cached_property
    def _coarse(self) -> list[Array]:
        return [self._points(label, COARSE_POINTS) for label in range(len(self.classes_))]

    def _project(self, glyphs: Array) -> tuple[Array, Array]:
        """For each class and glyph: its place in that space, and its squared distance from it."""
        centred = self._vectors(glyphs) - self.mean_
        reduced = centred @ self.axes_
        inside = reduced @ self.spaces_ - self.centres_[:, None] @ self.spaces_
        beyond = np.square(centred).sum(axis=1) - np.square(reduced).sum(axis=1)
        outside = (
            squared_distances(self.centres_, reduced) - np.square(inside).sum(axis=2) + beyond
        ) * self.residual
        return inside, outside

    def _match(self, glyphs: Array) -> tuple[Array, Array]:
        inside, outside = self._project(glyphs)
        distances, angles = np.zeros((2, *outside.shape), np.float32)

        def measure(label: int, rows: Array | slice, points: Array, count: int) -> None:
            apart = squared_distances(inside[label, rows], points)
            nearest = apart.argmin(axis=1)
            distances[label, rows] = outside[label, rows] + apart[np.arange(len(apart)), nearest]
            angles[label, rows] = nearest % count * 360 / count * (self.angles > 1)

        for label, points in enumerate(self._coarse):
            measure(label, slice(None), points, COARSE_POINTS)
        if self.angles > 1:
            finalists = distances.argsort(axis=0)[:FINALISTS]
            for label in np.unique(finalists).tolist():
                measure(
                    label,
                    (finalists == label).any(axis=0),
                    self._points(label, FINE_POINTS),
                    FINE_POINTS,
                )
        return distance_scores(distances.T), angles.T


@cache
def spline(knots: int, points: int) -> Array:
    """The matrix that takes a closed curve's evenly spaced knots to so many points along it."""

    def b_splines(places: Array) -> Array:
        apart = abs(places[:, None, None] - np.arange(knots)[:, None] + knots * np.arange(-2, 3))
        return (np.maximum(2 - apart, 0) ** 3 - 4 * np.maximum(1 - apart, 0) ** 3).sum(axis=2)

    through = np.linalg.inv(b_splines(np.arange(knots)))
    return (b_splines(np.arange(points) * knots / points) @ through).astype(np.float32)
