"""What every character classifier shares."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.glyph import Framing, normalize
from digitize.ocr.forms.combs import softmax

Images = Sequence[Array] | Array
#: Images are matched this many at a time, which bounds the memory.
BATCH = 1024
#: Up to this many features, PCA is fastest from their covariance.
WIDEST_COVARIANCE = 2000
#: A chance falls as this power of a squared distance.
SHARPNESS = 8
#: No squared distance counts as less than this.
LEAST_DISTANCE = 1e-3


class GlyphClassifier:
    """`X` is a sequence of grey images, of any sizes, with one character in each.

    All that `fit` learns is in arrays whose names end in an underscore, which is what a model
    file holds.
    """

    #: Its name on the command line and in model files.
    method: ClassVar[str]
    framing: Framing = "box"
    thin = False
    on_request_: Array

    def fit(self, X: Images, y: Any) -> Self:
        for name in list(vars(self)):  # What was derived from an earlier fit.
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._fit(self._glyphs(X), labels)
        return self

    @property
    def usual(self) -> Array:
        """Which classes a lone character may be. Others need a context, as 9 does beside १."""
        return ~np.isin(self.classes_, getattr(self, "on_request_", []))

    def match(self, X: Images) -> tuple[Array, Array]:
        """For each image and class: a log probability up to a constant, and the angle."""
        scores, angles = zip(*map(self._match, self._batches(X)), strict=True)
        return np.concatenate(scores), np.concatenate(angles)

    def glance(self, X: Images) -> Array:
        """Rougher scores, for a page's thousands of cuts. Unlikely classes may not be measured."""
        return np.concatenate([self._glance(glyphs) for glyphs in self._batches(X)])

    def predict_proba(self, X: Images) -> Array:
        return softmax(self.match(X)[0])

    def predict(self, X: Images) -> Array:
        return self.classes_[self.match(X)[0].argmax(axis=1)]

    def _batches(self, images: Images) -> Iterator[Array]:
        return (self._glyphs(images[n : n + BATCH]) for n in range(0, len(images), BATCH))

    def _glyphs(self, images: Images) -> Array:
        return normalize(images, self.framing, self.thin)

    def _match(self, glyphs: Array) -> tuple[Array, Array]:
        scores = self._scores(glyphs)
        return scores, np.zeros_like(scores)

    def _glance(self, glyphs: Array) -> Array:
        return self._match(glyphs)[0]

    def _fit(self, glyphs: Array, labels: Array) -> None:
        raise NotImplementedError

    def _scores(self, glyphs: Array) -> Array:
        raise NotImplementedError


def principal_axes(rows: Array, count: int) -> tuple[Array, Array]:
    """The mean, and at most this many leading axes as columns."""
    from sklearn.decomposition import PCA

    solver = "covariance_eigh" if rows.shape[1] < min(len(rows), WIDEST_COVARIANCE) else "auto"
    pca = PCA(min(count, *rows.shape), svd_solver=solver, random_state=0).fit(rows)
    return pca.mean_, pca.components_.T


def distance_scores(distances: Array) -> Array:
    """Squared distances, of about 1 for a poor match, as log probabilities."""
    return -SHARPNESS * np.log(np.maximum(distances, 0) + LEAST_DISTANCE)
