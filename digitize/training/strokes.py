"""The letters and signs in `strokes.npz`, each as the points that its writer's pen passed."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from digitize.arrays import Array

#: The file holds each symbol as points on a grid of this side.
GRID = 48
#: One writer in so many teaches nothing, and is kept for measuring.
HELD_OUT = 10


class Symbol(NamedTuple):
    #: Width over height.
    aspect: float
    #: Its ink, in the unit square.
    points: Array


def written_symbols(path: Path, held_out: bool) -> Iterator[tuple[int, str, Symbol]]:
    """Each after its writer's number and its text: by the training writers, or by the others."""
    with np.load(path) as file:
        writers = np.unique(file["writers"], return_inverse=True)[1].tolist()
        clouds = np.split(file["points"].astype(np.float32) / (GRID - 1), file["ends"][:-1])
        symbols = zip(
            writers, file["labels"].tolist(), map(Symbol, file["aspects"], clouds), strict=True
        )
    return (symbol for symbol in symbols if (symbol[0] % HELD_OUT == 0) == held_out)
