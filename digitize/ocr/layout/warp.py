"""What straightening leaves of a page's distortion: lines that sag, and margins that lean."""

from collections.abc import Sequence

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.track import Track
from digitize.ocr.layout.measures import FAR, FLUSH, INDENT, PROSE_WIDTH, SEVERAL

#: Margins lean by up to this much across for each unit down.
MOST_LEAN = 0.04
#: The warp is measured on about this many lines.
SAMPLE = 40
#: The sag is a polynomial with these powers of x, and varies evenly down the page.
_POWERS = np.arange(1, 5)


class Warp:
    def __init__(self, tracks: Sequence[Track]) -> None:
        self._lean, self._sag = 0.0, np.zeros(0)
        long = [track for track in tracks if track.length > FAR and not track.turn]
        long = long[:: len(long) // SAMPLE + 1] if len(long) > 2 * SAMPLE else long
        if len(long) <= 2 * SEVERAL:
            return
        points = np.array(
            [np.concatenate([t.xs for t in long]), np.concatenate([t.ys for t in long])]
        ).T
        low, high = points.min(axis=0), points.max(axis=0)
        self._centre, self._half = (low + high) / 2, (high - low) / 2 + 1
        counts = np.array([len(track.xs) for track in long])
        core = sum([track.core for track in long]) / len(long)
        ends = np.cumsum(counts)
        highest, lowest = (
            f.reduceat(points[:, 1], ends - counts) for f in (np.minimum, np.maximum)
        )
        widths = points[ends - 1, 0] - points[ends - counts, 0]
        if (lowest - highest).sum() / widths.sum() * (high - low)[0] > FLUSH * core:
            self._fit_sag(points, counts, core)
        self._fit_lean(points[[ends - counts, ends - 1], 0], points[ends - counts, 1], core)

    def undone(self, points: Array) -> Array:
        """Rows of x and y, as they would be on a flat page."""
        points = points.astype(float)
        if len(self._sag):
            points[:, 1] -= self._terms(points) @ self._sag
        if self._lean:
            points[:, 0] -= self._lean * (points[:, 1] - self._centre[1])
        return points

    def _terms(self, points: Array) -> Array:
        """Beyond the lines that were measured, it stays as it is at their edge."""
        across, down = ((points - self._centre) / self._half).clip(-1, 1).T[..., None]
        powers = across**_POWERS
        return np.hstack([powers, powers * down])

    def _fit_sag(self, points: Array, counts: Array, core: float) -> None:
        terms = np.column_stack([self._terms(points), points[:, 1]])
        # Each line has a height of its own, so only its shape is evidence.
        means = np.add.reduceat(terms, np.cumsum(counts) - counts) / counts[:, None]
        shapes = terms - means.repeat(counts, axis=0)
        products = shapes.T @ shapes
        damping = np.eye(len(products) - 1) / SAMPLE
        sag = np.linalg.solve(products[:-1, :-1] + damping, products[:-1, -1])
        explained = sag @ products[:-1, -1] > products[-1, -1] / 2
        if explained and np.ptp(terms[:, :-1] @ sag) > INDENT * core:
            self._sag = sag

    def _fit_lean(self, xs: Array, ys: Array, core: float) -> None:
        """The median slope between the starts, and between the ends, of lines far apart."""
        across, down = xs[:, None] - xs[..., None], ys - ys[:, None]
        flush = (abs(across) < MOST_LEAN * down) & (down > PROSE_WIDTH * core)
        slopes = np.sort(across[flush] / np.broadcast_to(down, across.shape)[flush])
        if len(slopes) > len(ys):
            self._lean = float(slopes[len(slopes) // 2])
