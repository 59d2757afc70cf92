"""What every character classifier shares."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.glyph import Framing, normalize
from digitize.ocr.forms.combs import softmax

Images = Sequence[Array] | Array
BATCH = 128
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
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._fit(self._glyphs(X), labels)
        return self

    @property
    def usual(self) -> Array:
        """Which classes a lone character may be. Others need a context, as 9 does beside १."""
        return ~np.isin(self.classes_, getattr(self, "on_request_", []))

    def match(self, X: Images) -> tuple[Array, Array]:
        """For each image and class: a log probability up to a constant, and the angle."""
        batches = [self._match(self._glyphs(X[n : n + BATCH])) for n in range(0, len(X), BATCH)]
        scores, angles = zip(*batches, strict=True)
        return np.concatenate(scores), np.concatenate(angles)

    def predict_proba(self, X: Images) -> Array:
        return softmax(self.match(X)[0])

    def predict(self, X: Images) -> Array:
        return self.classes_[self.match(X)[0].argmax(axis=1)]

    def _glyphs(self, images: Images) -> Array:
        return normalize(images, self.framing, self.thin)

    def _match(self, glyphs: Array) -> tuple[Array, Array]:
        scores = self._scores(glyphs)
        return scores, np.zeros_like(scores)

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


def squared_distances(a: Array, b: Array) -> Array:
    distances = (-2 * a) @ b.T if len(a) < len(b) else a @ (-2 * b.T)
    distances += np.vecdot(a, a)[:, None]
    distances += np.vecdot(b, b)
    return np.maximum(distances, 0, out=distances)


def distance_scores(distances: Array) -> Array:
    """Squared distances, of about 1 for a poor match, as log probabilities."""
    return -SHARPNESS * np.log(np.maximum(distances, 0) + LEAST_DISTANCE)
