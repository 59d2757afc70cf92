"""`hog-hand`: a small convolutional network on the line model's HOG cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from digitize.arrays import Array
from digitize.classifiers.base import GlyphClassifier
from digitize.classifiers.glyph import Framing

_AT_ONCE = 32


@dataclass(repr=False, eq=False)
class HogHand(GlyphClassifier):
    """Fitting needs the `train` extra; predicting does not."""

    epochs: int = 12
    framing: Framing = "box"

    def _fit(self, glyphs: Array, labels: Array) -> None:
        from digitize.training.hand import train_hand

        self.network_ = train_hand(glyphs, labels, self.epochs)
        self.__dict__.pop("_session", None)

    @cached_property
    def _session(self) -> Any:
        from digitize.recognize.runtime import open_network

        return open_network(self.network_)

    def _scores(self, glyphs: Array) -> Array:
        batches = np.array_split(glyphs[:, None] * 255, -(-len(glyphs) // _AT_ONCE))
        return np.concatenate([self._session.run(None, {"image": batch})[0] for batch in batches])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_session"}
