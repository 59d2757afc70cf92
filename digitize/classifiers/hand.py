"""`hog-hand`: a small convolutional network on the line model's HOG cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.classifiers.base import GlyphClassifier
from digitize.classifiers.glyph import SIZE, Framing

_AT_ONCE = 32
_VIEWS = [np.array([[1, slant, -slant * SIZE / 2], [0, 1, 0]]) for slant in (-0.12, 0.0, 0.12)]


@dataclass(repr=False, eq=False)
class HogHand(GlyphClassifier):
    """Fitting needs the `train` extra; predicting does not."""

    epochs: int = 12
    framing: Framing = "box"

    def _fit(self, glyphs: Array, labels: Array) -> None:
        from digitize.classifiers.hand_network import train_hand

        self.network_ = train_hand(glyphs, labels, self.epochs)
        self.__dict__.pop("_session", None)

    @cached_property
    def _session(self) -> Any:
        from digitize.networks.runtime import open_network

        return open_network(self.network_)

    def _scores(self, glyphs: Array) -> Array:
        """The mean over three slants of each glyph, as hands differ most in that."""
        views = np.array([cv2.warpAffine(g, view, (SIZE, SIZE)) for g in glyphs for view in _VIEWS])
        batches = np.array_split(views[:, None] * 255, -(-len(views) // _AT_ONCE))
        scores = np.concatenate([self._session.run(None, {"image": b})[0] for b in batches])
        return scores.reshape(len(glyphs), len(_VIEWS), -1).mean(axis=1)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_session"}
