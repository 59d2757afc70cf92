"""Which quarters of the network's cells lie in which band."""

import cv2
import numpy as np

from digitize.arrays import Array

#: A band is where its logit is over this.
EDGE = -0.5
#: It has forked if it runs beside itself for this many times its thickness, as a hole does not.
FORKED = 8

#: How many bands there are, and the band, row and column of each quarter that is in one.
Bands = tuple[int, Array, Array, Array]


def connected_bands(maps: Array) -> Bands:
    """A drop capital or a large bullet joins two lines' bands, which are parted from it."""
    # The two quarters of a cell's row are moved as one number.
    pairs = (maps > EDGE).view(np.uint16)[..., :2]
    band = pairs.transpose(0, 2, 1).copy().view(np.uint8).reshape(2 * len(maps), -1)
    count, owners, rows, columns = found = _labelled(band)
    if not count:
        return found
    tops = (band[rows - 1, columns] == 0) | (rows == 0)
    lefts, rights = extremes(columns[tops].astype(float), owners[tops], count)
    runs = np.bincount(owners[tops])
    forked = np.flatnonzero(runs - (rights + 1 - lefts) > FORKED * np.bincount(owners) / runs)
    for own in (owners == n for n in forked):
        doubled = np.bincount(columns[own & tops], minlength=band.shape[1]) > 1
        crotches = (np.convolve(doubled, (1, 1, 1), "same") > 0) & ~doubled
        cut = own & crotches[columns]
        band[rows[cut], columns[cut]] = 0
    return _labelled(band) if len(forked) else found


def extremes(values: Array, owners: Array, count: int) -> tuple[Array, Array]:
    """The least and the greatest of each owner's values."""
    least, greatest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, owners, values)
    np.maximum.at(greatest, owners, values)
    return least, greatest


def _labelled(band: Array) -> Bands:
    count, labels = cv2.connectedComponents(band, connectivity=8)
    at = np.flatnonzero(band.view(bool))
    rows = at // band.shape[1]
    return count - 1, labels.take(at).astype(np.intp) - 1, rows, at - rows * band.shape[1]
