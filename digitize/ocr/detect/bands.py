"""From the network's bands to tracks: each connected band is a line."""

import math

import numpy as np

from digitize.arrays import Array, weighted_quantile
from digitize.ocr.detect import channels
from digitize.ocr.detect.connected import connected_bands, extremes
from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import turning

#: Somewhere in a band, its logit must be over this.
PEAK = -0.1
#: It must cover this share of a square one core high.
LEAST_AREA = 0.1
#: The header line has a point every so many cores.
KNOT_SPACING = 4.0
#: Only a line this many cores long shows the page's tilt.
SHOWS_SKEW = 3.0
#: A smaller tilt, in degrees, is none.
SLIGHT_SKEW = 0.1
#: The side of a quarter of a cell, in pixels.
_QUARTER = channels.CELL // 2


def follow_bands(maps: Array) -> tuple[list[Track], float]:
    """The tracks, in coordinates that undo the page's tilt, and that tilt."""
    count, owners, rows, columns = connected_bands(maps)
    if not count:
        return [], 0.0
    flat = maps.ravel()
    cells = ((rows >> 1) * maps.shape[1] + (columns >> 1)) * channels.CHANNELS
    quarters = cells + (rows & 1) * 2 + (columns & 1)
    logits = flat.take(quarters)
    weights = 1 / (1 + np.exp(-logits.astype(float)))
    totals, areas = np.bincount(owners, weights), np.bincount(owners)

    def mean(values: Array) -> Array:
        return np.bincount(owners, values * weights) / totals

    log_cores = mean(flat.take(cells + channels.LOG_CORE)) / channels.CORE_GAIN
    cores = channels.USUAL_CORE * np.exp(log_cores)
    offsets = flat.take(quarters + channels.OFFSET.start) * (cores / channels.OFFSET_GAIN)[owners]
    xs, ys = _QUARTER * (columns + 0.5), _QUARTER * (rows + 0.5) - offsets
    centred = xs - mean(xs)[owners]
    if skew := _skew(mean(centred**2), mean(centred * ys), cores):
        xs, ys = turning(skew).T @ (xs, ys)

    kept = np.bincount(owners, logits > PEAK) > 0
    kept &= areas * _QUARTER**2 > LEAST_AREA * cores**2
    pictured, light = (
        (mean(flat.take(cells + channel) > 0) > 0.5).tolist()
        for channel in (channels.PICTURE, channels.LIGHT)
    )
    curves = _header_lines(owners, xs, ys, weights, cores)
    facts = zip(cores.tolist(), pictured, light, (totals / areas).tolist(), strict=True)
    return [
        Track(along[0], along[-1], np.array(along), np.array(header), *fact)
        for (along, header), fact, keep in zip(curves, facts, kept.tolist(), strict=True)
        if keep
    ], skew


def _skew(variances: Array, covariances: Array, cores: Array) -> float:
    lengths = np.sqrt(12 * variances) / cores
    if lengths.max() < SHOWS_SKEW:
        return 0.0
    slope = weighted_quantile(covariances / (variances + 1e-6), lengths**2, 0.5)
    skew = -math.degrees(math.atan(slope))
    return skew if abs(skew) > SLIGHT_SKEW else 0.0


def _header_lines(
    owners: Array, xs: Array, ys: Array, weights: Array, cores: Array
) -> list[tuple[list[float], list[float]]]:
    """Points along each band's header line, from end to end. `ys` lie on the bands' middles."""
    lefts, rights = extremes(xs, owners, len(cores))
    lefts, rights = lefts - _QUARTER / 2, rights + _QUARTER / 2
    knots = np.maximum(np.round((rights - lefts) / cores / KNOT_SPACING).astype(int), 1)
    starts = np.cumsum(knots) - knots
    bins = starts[owners] + ((xs - lefts[owners]) * (knots / (rights - lefts))[owners]).astype(int)
    mass, sum_x, sum_y = (np.bincount(bins, weights * v, knots.sum()) for v in (1, xs, ys))
    full = np.flatnonzero(mass)
    along = (sum_x[full] / mass[full]).tolist()
    header = (sum_y[full] / mass[full] - np.repeat(cores / 2, knots)[full]).tolist()
    bounds = [*full.searchsorted(starts).tolist(), len(full)]
    return [
        _to_ends(along[first:end], header[first:end], left, right)
        for first, end, left, right in zip(
            bounds, bounds[1:], lefts.tolist(), rights.tolist(), strict=False
        )
    ]


def _to_ends(
    xs: list[float], ys: list[float], left: float, right: float
) -> tuple[list[float], list[float]]:
    """Carry a curve on to both ends of its line."""
    first, last = ys[0], ys[-1]
    if len(xs) > 1:
        first += (ys[1] - ys[0]) / (xs[1] - xs[0]) * (left - xs[0])
        last += (ys[-1] - ys[-2]) / (xs[-1] - xs[-2]) * (right - xs[-1])
    return [left, *xs, right], [first, *ys, last]
