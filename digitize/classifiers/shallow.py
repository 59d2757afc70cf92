"""Classifiers of HOG features: k-NN, a network, and the inter-class Laplacian."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.base import (
    GlyphClassifier,
    distance_scores,
    principal_axes,
)
from digitize.classifiers.glyph import Framing
from digitize.classifiers.hog import hog
from digitize.classifiers.neighbours import Neighbours, squared_distances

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
        return self._judge(self._features(glyphs))

    def _features(self, glyphs: Array) -> Array:
        return self._reduce(hog(glyphs, self.cell, self.bins, self.smooth))

    def _reduce(self, features: Array) -> Array:
        return (features - self.mean_) @ self.axes_ if self.dimensions else features

    def _learn(self, features: Array, labels: Array) -> None:
        raise NotImplementedError

    def _judge(self, features: Array) -> Array:
        raise NotImplementedError


@dataclass(repr=False, eq=False)
class HogKNN(HogClassifier):
    """Euclidean neighbours. A class scores by the mean distance of its nearest few."""

    method = "hog-knn"

    dimensions: int | None = 64
    neighbours: int = 2

    def _learn(self, features: Array, labels: Array) -> None:
        self.examples_ = features[labels.argsort(kind="stable")]
        self.counts_ = np.bincount(labels)

    @cached_property
    def _examples(self) -> Neighbours:
        return Neighbours(self.examples_, self.counts_)

    def _judge(self, features: Array) -> Array:
        nearest = self._examples.distances(features, self.neighbours)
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
