"""`hog-hand`: a small convolutional network on the line model's HOG cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.classifiers.base import GlyphClassifier
from digitize.classifiers.glyph import SIZE, Framing

_AT_ONCE = 32
#: Hands differ most in slant, so each glyph is seen at these. The networks take turns.
SLANTS = (0.0, 0.1, -0.1)
#: Smoothed labels leave a network too unsure. This mends that, on writers that it has not seen.
TEMPERATURE = 0.75


@dataclass(repr=False, eq=False)
class HogHand(GlyphClassifier):
    """Fitting needs the `train` extra; predicting does not.

    Where some classes are aksharas with signs, a second network learns the others alone, and
    helps to choose among them.
    """

    method = "hog-hand"

    epochs: int = 12
    framing: Framing = "box"

    def _fit(self, glyphs: Array, labels: Array) -> None:
        from digitize.classifiers.hand_network import new_network, train_hand

        for name in ("bare_", "bare_network_"):
            self.__dict__.pop(name, None)
        parts = parts_of(self.classes_)
        self.network_ = train_hand(new_network(parts), glyphs, labels, self.epochs)
        bare = np.flatnonzero(parts.sum(axis=1) == 1)
        if 1 < len(bare) < len(parts) / 2:
            own, network = np.isin(labels, bare), new_network(np.eye(len(bare)))
            self.bare_ = bare
            self.bare_network_ = train_hand(
                network, glyphs[own], bare.searchsorted(labels[own]), self.epochs
            )

    @cached_property
    def _sessions(self) -> list[Any]:
        from digitize.networks.runtime import open_network

        names = ("network_", "bare_network_")
        return [open_network(getattr(self, name)) for name in names if hasattr(self, name)]

    def _scores(self, glyphs: Array) -> Array:
        first, *others = self._sessions
        scores = _seen(first, glyphs, SLANTS[:1] if others else SLANTS)
        for second in others:
            own = scores[:, self.bare_]
            both = own + _seen(second, glyphs, SLANTS[1:])
            # The best of them keeps its standing against the aksharas.
            behind = (both.max(axis=1, keepdims=True) - both) / 2
            scores[:, self.bare_] = own.max(axis=1, keepdims=True) - behind
        return scores / TEMPERATURE

    def _glance(self, glyphs: Array) -> Array:
        return _seen(self._sessions[0], glyphs, SLANTS[:1]) / TEMPERATURE

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_sessions"}


def _seen(session: Any, glyphs: Array, slants: tuple[float, ...]) -> Array:
    """The mean of a network's scores over the slants."""
    views = np.stack([_slanted(glyphs, slant) for slant in slants], axis=1).reshape(-1, SIZE, SIZE)
    batches = np.array_split(views[:, None] * 255, -(-len(views) // _AT_ONCE))
    scores = np.concatenate([session.run(None, {"image": batch})[0] for batch in batches])
    return scores.reshape(len(glyphs), len(slants), -1).mean(axis=1)


def _slanted(glyphs: Array, slant: float) -> Array:
    shear = np.array([[1, slant, -slant * SIZE / 2], [0, 1, 0]])
    return np.array([cv2.warpAffine(g, shear, (SIZE, SIZE)) for g in glyphs]) if slant else glyphs


def parts_of(classes: Array) -> Array:
    """A row for each class, with 1 in the column of its letter, and then of each of its signs."""
    texts, marks = classes.astype(str).tolist(), script.MATRAS + script.NASALS + script.VISARGA
    bearers = [text.rstrip(marks) for text in texts]
    signs = [text[len(bearer) :] for text, bearer in zip(texts, bearers, strict=True)]
    letters = np.array(bearers)[:, None] == np.unique(bearers)
    marked = [[mark in own for mark in sorted(set("".join(signs)))] for own in signs]
    return np.hstack([letters, marked], dtype=np.float32)
