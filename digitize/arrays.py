"""The one array type, and the arithmetic on it that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

#: Shapes and element types are stated where an array is made.
Array = NDArray[Any]


def running_sum(values: Array) -> Array:
    """From zero, so that `values[a:b]` sums to the difference of its values at b and a."""
    sums = values.cumsum(axis=0)
    return np.concatenate([np.zeros((1, *sums.shape[1:]), sums.dtype), sums])


def rises(values: Array, before: int | None = None) -> Array:
    """As `np.diff`, which takes several times as long on a line's few values."""
    if before is not None:
        values = np.concatenate([[before], values])
    return values[1:] - values[:-1]


def weighted_quantile(values: Array, weights: Array, share: float) -> float:
    order = values.argsort()
    running = weights[order].cumsum()
    return float(values[order[running.searchsorted(share * running[-1])]])


def connected_groups(count: int, a: Array, b: Array) -> Array:
    """For each node, the least node that it is connected to. SciPy's would double a cold start."""
    least = np.arange(count)
    while (least[a] != least[b]).any():
        np.minimum.at(least, np.maximum(least[a], least[b]), np.minimum(least[a], least[b]))
        while (least[least] != least).any():
            least = least[least]
    return least
