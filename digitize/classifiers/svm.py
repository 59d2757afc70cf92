"""`hog-svm`: Deore and Pravin's support vector machines, which need libsvm only to learn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.neighbours import Neighbours, as_targets, with_ones
from digitize.classifiers.shallow import HogClassifier

#: A margin of 1 counts as this many nats of log probability.
MARGIN_NATS = 4
#: At a glance, only this many classes compete: those with the nearest support vectors.
FINALISTS = 8
#: Every pair's margin is held for this many glyphs at a time.
_AT_ONCE = 128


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

    @cached_property
    def _machines(self) -> list[tuple[Array, Array]]:
        """Each class's vectors, `as_targets`, and their weights against each rival."""
        vectors = len(self.vectors_)
        duals = np.zeros((len(self.classes_) - 1, vectors), np.float32)
        duals[self.rivals_, np.repeat(np.arange(vectors), np.diff(self.starts_))] = self.duals_
        bounds = np.bincount(self.owners_).cumsum()[:-1]
        # libsvm leaves out a class's row against itself, and signs a pair for its first class.
        blocks = enumerate(np.split(abs(duals), bounds, axis=1))
        weights = [np.insert(block, n, 0, axis=0).T for n, block in blocks]
        return list(zip(np.split(as_targets(self.vectors_), bounds), weights, strict=True))

    @cached_property
    def _intercepts(self) -> Array:
        """Of each class against each rival. Against itself it cannot lose."""
        count = len(self.classes_)
        upper = np.zeros((count, count), np.float32)
        upper[np.triu_indices(count, 1)] = self.intercepts_
        return upper - upper.T + np.diag(np.full(count, np.inf, np.float32))

    @cached_property
    def _vectors(self) -> Neighbours:
        return Neighbours(self.vectors_, np.bincount(self.owners_))

    def _pulls(self, label: int, features: Array) -> Array:
        """For each row and rival, what this class's vectors add to its margin."""
        targets, weights = self._machines[label]
        distances = with_ones(features) @ targets.T + np.vecdot(features, features)[:, None]
        return np.exp(-np.float32(self.gamma_) * distances) @ weights

    def _judge(self, features: Array) -> Array:
        scores, labels = [], range(len(self.classes_))
        for start in range(0, len(features), _AT_ONCE):
            rows = features[start : start + _AT_ONCE]
            pulls = np.stack([self._pulls(label, rows) for label in labels], axis=1)
            scores.append(_worst(pulls, self._intercepts))
        return np.concatenate(scores)

    def _glance(self, glyphs: Array) -> Array:
        features = self._features(glyphs)
        distances = self._vectors.distances(features)
        finalists = distances.argsort(axis=1)[:, :FINALISTS]
        pulls = np.empty((*finalists.shape, finalists.shape[1]), np.float32)
        for label in set(finalists.ravel().tolist()):
            rows, places = np.nonzero(finalists == label)
            own = self._pulls(label, features[rows])
            pulls[rows, places] = own[np.arange(len(rows))[:, None], finalists[rows]]
        worst = _worst(pulls, self._intercepts[finalists[..., None], finalists[:, None]])
        scores = np.full(distances.shape, -np.inf, np.float32)
        np.put_along_axis(scores, finalists, worst, axis=1)
        return scores


def _worst(pulls: Array, intercepts: Array) -> Array:
    """Each class's score, from arrays of (row, class, rival)."""
    return MARGIN_NATS * (pulls - pulls.transpose(0, 2, 1) + intercepts).min(axis=2)
