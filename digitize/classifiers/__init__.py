"""The character classifiers, as scikit-learn estimators over images of single characters."""

from digitize.classifiers.base import GlyphClassifier
from digitize.classifiers.eigenspace import Eigenspace, PeriodicEigenspace
from digitize.classifiers.gridnet import GridNet
from digitize.classifiers.hand import HogHand
from digitize.classifiers.shallow import HogKNN, HogMLP, HogSVM, Laplacian

__all__ = [
    "METHODS",
    "Eigenspace",
    "GlyphClassifier",
    "GridNet",
    "HogHand",
    "HogKNN",
    "HogMLP",
    "HogSVM",
    "Laplacian",
    "PeriodicEigenspace",
]

METHODS: dict[str, type[GlyphClassifier]] = {
    "hog-svm": HogSVM,
    "hog-knn": HogKNN,
    "hog-mlp": HogMLP,
    "hog-hand": HogHand,
    "grid-net": GridNet,
    "laplacian": Laplacian,
    "eigenspace": Eigenspace,
    "eigenspace-periodic": PeriodicEigenspace,
}
