"""Squared distances, and the nearest few of each class's points."""

import numpy as np

from digitize.arrays import Array

#: A class's points are dealt into heaps of at most this many.
HEAP = 32
#: So that a layer's distances fit the cache.
_ROWS_AT_ONCE = 192
#: The distance of a point that only fills a heap.
_FAR = 1e30


def squared_distances(a: Array, b: Array) -> Array:
    distances = with_ones(a) @ as_targets(b).T
    distances += np.vecdot(a, a)[:, None]
    return np.maximum(distances, 0, out=distances)


def as_targets(points: Array) -> Array:
    """Its product with a row `with_ones` is their squared distance, less the row's own square."""
    return np.concatenate([-2 * points, np.vecdot(points, points)[..., None]], axis=-1)


def with_ones(rows: Array) -> Array:
    return np.concatenate([rows, np.ones_like(rows[..., :1])], axis=-1)


class Neighbours:
    """The first point of every heap is measured at once, then the second, and so on.

    That takes a few calls to NumPy, where a class at a time would take hundreds.
    """

    def __init__(self, points: Array, counts: Array) -> None:
        """`points` are in order of class, and `counts` says how many each has."""
        depth = min(HEAP, int(np.sort(counts)[len(counts) // 2]))
        self._counts, self._heaps = counts, -(-counts // depth)
        self._firsts = self._heaps.cumsum() - self._heaps
        shifts = self._firsts * depth - (counts.cumsum() - counts)
        heaps, layers = np.divmod(np.arange(len(points)) + shifts.repeat(counts), depth)
        self._layers = np.zeros((depth, self._heaps.sum(), points.shape[1] + 1), np.float32)
        self._layers[..., -1] = _FAR
        self._layers[layers, heaps] = as_targets(points)

    def distances(self, rows: Array, count: int = 1) -> Array:
        """For each row and class, the mean squared distance of its `count` nearest points."""
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        least = np.dstack([self._least(rows[n : n + _ROWS_AT_ONCE], count) for n in starts])
        nearest = least[:, self._firsts]
        for label in np.flatnonzero(self._heaps > 1).tolist():
            own = least[:, self._firsts[label] :][:, : self._heaps[label]].reshape(-1, len(rows))
            nearest[:, label] = own.min(axis=0) if count == 1 else np.sort(own.T)[:, :count].T
        real = np.arange(count)[:, None, None] < self._counts[:, None]
        return np.maximum(nearest.mean(axis=0, where=real).T + np.vecdot(rows, rows)[:, None], 0)

    def _least(self, rows: Array, count: int) -> Array:
        """An array (rank, heap, row)."""
        columns = with_ones(rows).T.astype(np.float32)
        least = np.full((count, self._layers.shape[1], len(rows)), _FAR, np.float32)
        for layer in self._layers:
            new = layer @ columns
            for best in least[:-1]:
                beaten = np.maximum(best, new)
                np.minimum(best, new, out=best)
                new = beaten
            np.minimum(least[-1], new, out=least[-1])
        return least
