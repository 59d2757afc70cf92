"""The character classifiers, as scikit-learn estimators over images of single characters."""

from typing import TYPE_CHECKING, Any

from digitize.classifiers.base import GlyphClassifier

if TYPE_CHECKING:
    from digitize.classifiers.estimators import (
        METHODS,
        Eigenspace,
        GridNet,
        HogHand,
        HogKNN,
        HogMLP,
        HogSVM,
        Laplacian,
        PeriodicEigenspace,
    )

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


def __getattr__(name: str) -> Any:
    # Reading needs no scikit-learn, which takes longer to import than a form does to read.
    if name in __all__:
        from digitize.classifiers import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
