"""Classifiers of HOG features: Deore and Pravin's three, and the inter-class Laplacian."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.base import (
    GlyphClassifier,
    distance_scores,
    principal_axes,
    squared_distances,
)
from digitize.classifiers.glyph import Framing
from digitize.classifiers.hog import hog

#: A margin of 1 counts as this many nats of log probability.
MARGIN_NATS = 4
#: A few examples need more passes: a network sees at least this many in all.
LEAST_SEEN = 20_000


@dataclass(repr=False, eq=False)
class HogClassifier(GlyphClassifier):
    """The published features are `bins=9, smooth=False, dimensions=None`, with `cell` 2, 4 or 8."""

    cell: int = 4
    bins: int = 8
    smooth: bool = True
    dimensions: int | None = 160
    thin: bool = False
    framing: Framing = "box"

    def _fit(self, glyphs: Array, labels: Array) -> None:
        features = hog(glyphs, self.cell, self.bins, self.smooth)
        if self.dimensions:
            self.mean_, self.axes_ = principal_axes(features, self.dimensions)
        self._learn(self._reduce(features), labels)

    def _scores(self, glyphs: Array) -> Array:
        return self._judge(self._reduce(hog(glyphs, self.cell, self.bins, self.smooth)))

    def _reduce(self, features: Array) -> Array:
        return (features - self.mean_) @ self.axes_ if self.dimensions else features

    def _learn(self, features: Array, labels: Array) -> None:
        raise NotImplementedError

    def _judge(self, features: Array) -> Array:
        raise NotImplementedError


@dataclass(repr=False, eq=False)
class HogSVM(HogClassifier):
    """RBF machines for every pair of classes. A class scores by its worst margin."""

    method = "hog-svm"

    C: float = 10.0
    #: The kernel's sharpness, in units of the features' total variance.
    sharpness: float = 0.8

    def _learn(self, features: Array, labels: Array) -> None:
        from scipy import sparse
        from sklearn.svm import SVC

        self.gamma_ = np.array(self.sharpness / max(float(features.var(axis=0).sum()), 1e-9))
        svm = SVC(C=self.C, gamma=float(self.gamma_), cache_size=500).fit(features, labels)
        # With two classes, scikit-learn turns libsvm's signs round.
        sign = -1 if len(self.classes_) == 2 else 1
        duals = sparse.csc_array(sign * svm.dual_coef_.astype(np.float32))
        self.vectors_, self.owners_ = features[svm.support_], labels[svm.support_].astype(np.uint16)
        self.duals_, self.rivals_ = duals.data, duals.indices.astype(np.uint16)
        self.starts_, self.intercepts_ = duals.indptr, sign * svm.intercept_.astype(np.float32)
        self.__dict__.pop("_pairs", None)

    @cached_property
    def _pairs(self) -> tuple[Array, list[Array], Array]:
        """Where each class's vectors start, their weights against each rival, and intercepts."""
        count, vectors = len(self.classes_), len(self.vectors_)
        duals = np.zeros((count - 1, vectors), np.float32)
        duals[self.rivals_, np.repeat(np.arange(vectors), np.diff(self.starts_))] = self.duals_
        bounds = np.bincount(self.owners_).cumsum()[:-1]
        blocks = np.split(duals, bounds, axis=1)
        # libsvm leaves out a class's row against itself, and signs a pair for its first class.
        weights = [np.insert(abs(block), n, 0, axis=0) for n, block in enumerate(blocks)]
        intercepts = np.zeros((count, count), np.float32)
        intercepts[np.triu_indices(count, 1)] = self.intercepts_
        never_itself = np.diag(np.full(count, np.inf, np.float32))
        return bounds, weights, intercepts - intercepts.T + never_itself

    def _judge(self, features: Array) -> Array:
        bounds, weights, intercepts = self._pairs
        kernel = squared_distances(self.vectors_, features)
        kernel *= -np.float32(self.gamma_)
        blocks = np.split(np.exp(kernel, out=kernel), bounds)
        pulls = np.empty((*intercepts.shape, len(features)), np.float32)
        for own, block, pull in zip(weights, blocks, pulls, strict=True):
            np.matmul(own, block, out=pull)
        worst = [
            (pulls[n] - pulls[:, n] + row[:, None]).min(axis=0) for n, row in enumerate(intercepts)
        ]
        return MARGIN_NATS * np.transpose(worst)


@dataclass(repr=False, eq=False)
class HogKNN(HogClassifier):
    """Euclidean neighbours. A class scores by the mean distance of its nearest few."""

    method = "hog-knn"

    dimensions: int | None = 64
    neighbours: int = 2

    def _learn(self, features: Array, labels: Array) -> None:
        self.examples_ = features[labels.argsort(kind="stable")]
        self.counts_ = np.bincount(labels)

    def _judge(self, features: Array) -> Array:
        distances = np.split(
            squared_distances(features, self.examples_), self.counts_.cumsum()[:-1], axis=1
        )
        nearest = np.column_stack(
            [np.sort(d, axis=1)[:, : self.neighbours].mean(axis=1) for d in distances]
        )
        return distance_scores(nearest / (nearest.mean(axis=1, keepdims=True) + 1e-12))


@dataclass(repr=False, eq=False)
class HogMLP(HogClassifier):
    """One hidden layer, trained by back-propagation."""

    method = "hog-mlp"

    hidden: int = 384
    epochs: int = 25

    def _learn(self, features: Array, labels: Array) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        spread = features.std()
        epochs = max(self.epochs, LEAST_SEEN // len(labels))
        network = MLPClassifier((self.hidden,), alpha=0.02, max_iter=epochs, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(features / spread, labels)
        self.inner_, self.outer_ = network.coefs_[0] / spread, network.coefs_[1]
        self.inner_bias_, self.outer_bias_ = network.intercepts_

    def _judge(self, features: Array) -> Array:
        scores = (
            np.maximum(features @ self.inner_ + self.inner_bias_, 0) @ self.outer_
            + self.outer_bias_
        )
        return scores if scores.shape[1] > 1 else scores * [0, 1]  # Two classes have one output.


@dataclass(repr=False, eq=False)
class Laplacian(HogKNN):
    """Neighbours after a projection that spreads the classes' weighted means."""

    method = "laplacian"

    dimensions: int | None = None
    #: The share of the eigenvalue sum that the projection keeps. The published one is 0.95.
    energy: float = 0.99
    #: The heat kernel's t, in units of the mean squared distance between class means.
    heat: float = 1.0

    def _learn(self, features: Array, labels: Array) -> None:
        groups = [features[labels == label] for label in range(len(self.classes_))]
        plain = np.array([group.mean(axis=0) for group in groups])
        t = self.heat * max(float(squared_distances(plain, plain).mean()), 1e-9)
        weights = [np.exp(-squared_distances(group, group) / t).sum(axis=1) for group in groups]
        means = np.array([w @ group / w.sum() for w, group in zip(weights, groups, strict=True)])
        between = np.exp(-squared_distances(means, means) / t)
        values, vectors = np.linalg.eigh(np.diag(between.sum(axis=1)) - between)
        # M L M' is A'A for this A, which has only a row for each class.
        _, roots, axes = np.linalg.svd(
            (vectors * np.sqrt(values.clip(0))).T @ means, full_matrices=False
        )
        kept = np.searchsorted(np.cumsum(roots**2), self.energy * np.sum(roots**2)) + 1
        self.projection_ = axes[:kept].T.astype(np.float32)
        super()._learn(features @ self.projection_, labels)

    def _judge(self, features: Array) -> Array:
        return super()._judge(features @ self.projection_)
