"""The tilt of a page, from its header lines."""

import numpy as np

from digitize.arrays import Array

MAX_SKEW = 16.0
SAMPLED_POINTS = 3000
#: A tilt must line the ink up this much better than none does.
LEAST_GAIN = 1.04
#: Ink narrower than this many times its height, such as one word, needs far better evidence.
WORD_GAIN = 1.5


def measure_skew(mask: Array) -> float:
    """Degrees counter-clockwise at which the upper edges of the ink line up best."""
    edges = np.flatnonzero(mask[1:] > mask[:-1])
    if len(edges) < 50:
        return 0.0
    ys, xs = np.divmod(edges[:: len(edges) // SAMPLED_POINTS + 1], mask.shape[1])
    xs, ys = (xs - xs.mean()).astype(np.float32), ys.astype(np.float32)
    coarse = np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.5)
    step = 1 + len(xs) // (SAMPLED_POINTS // 2 + 1)
    blur = max(1.0, float(np.ptp(xs)) / 300)
    rough = coarse[_sharpness(xs[::step], ys[::step] / blur, coarse, blur).argmax()]
    fine = np.append(0, rough + np.linspace(-0.5, 0.5, 11))
    scores = _sharpness(xs, ys, fine, 1)
    needed = LEAST_GAIN if len(edges) > 400 else WORD_GAIN
    return float(fine[scores.argmax()]) if scores.max() > needed * scores[0] else 0.0


def _sharpness(xs: Array, ys: Array, angles: Array, blur: float) -> Array:
    slopes = (np.tan(np.radians(angles)) / blur).astype(np.float32)
    rows = ys + slopes[:, None] * xs
    rows = (rows - np.floor(rows.min()) + 0.5).astype(np.intp)
    size = int(rows.max()) + 1
    rows += np.arange(len(angles))[:, None] * size
    counts = np.bincount(rows.ravel(), minlength=size * len(angles)).reshape(-1, size)
    scores: Array = np.square(np.diff(counts, prepend=0, append=0)).sum(axis=1)
    return scores
