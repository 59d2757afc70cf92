"""The tilt of a page, from its header lines."""

import numpy as np

from digitize.arrays import Array

MAX_SKEW = 16.0
SAMPLED_POINTS = 3000
#: A tilt must line the ink up this much better than none does.
LEAST_GAIN = 1.04
#: With fewer points of edge than the first, nothing is measured. With fewer than the second, as
#: in one word, the tilt must be this much better.
LEAST_POINTS, WORD_POINTS, WORD_GAIN = 50, 400, 1.5
#: The first search is in steps of this many degrees, on ink blurred to this share of its width.
COARSE_STEP, COARSE_BLUR = 0.5, 1 / 300
_COARSE = np.arange(-MAX_SKEW, MAX_SKEW + COARSE_STEP / 2, COARSE_STEP)
_FINE = np.linspace(-COARSE_STEP, COARSE_STEP, 11)


def measure_skew(mask: Array) -> float:
    """Degrees counter-clockwise at which the upper edges of the ink line up best."""
    edges = np.flatnonzero(mask[1:] > mask[:-1])
    if len(edges) < LEAST_POINTS:
        return 0.0
    ys, xs = np.divmod(edges[:: len(edges) // SAMPLED_POINTS + 1], mask.shape[1])
    xs, ys = (xs - xs.mean()).astype(np.float32), ys.astype(np.float32)
    step = 1 + len(xs) // (SAMPLED_POINTS // 2 + 1)
    blur = max(1.0, float(np.ptp(xs)) * COARSE_BLUR)
    rough = _COARSE[_sharpness(xs[::step], ys[::step] / blur, _COARSE, blur).argmax()]
    fine = np.append(0, rough + _FINE)
    scores = _sharpness(xs, ys, fine, 1)
    needed = LEAST_GAIN if len(edges) > WORD_POINTS else WORD_GAIN
    return float(fine[scores.argmax()]) if scores.max() > needed * scores[0] else 0.0


def _sharpness(xs: Array, ys: Array, angles: Array, blur: float) -> Array:
    slopes = (np.tan(np.radians(angles)) / blur).astype(np.float32)
    rows = ys + slopes[:, None] * xs
    # An empty row at each end, so that all the angles' counts can be differenced as one.
    rows = (rows - (np.floor(rows.min()) - 1.5)).astype(np.intp)
    size = int(rows.max()) + 2
    rows += np.arange(len(angles))[:, None] * size
    counts = np.bincount(rows.ravel(), minlength=size * len(angles) + 1)
    steps = (counts[1:] - counts[:-1]).reshape(-1, size)
    return np.einsum("ij,ij->i", steps, steps)
