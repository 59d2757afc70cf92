"""Connected ink, measured from its runs: several times faster than OpenCV's statistics."""

from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array


@dataclass(frozen=True)
class Blobs:
    """Blob 0 is the paper, and is not measured."""

    labels: Array
    #: Rows of left, top, width, height, area.
    stats: Array
    centres: Array
    #: The blob of each level run of ink, row by row from the top left.
    runs: Array

    @classmethod
    def of(cls, mask: Array) -> "Blobs":
        count, labels = cv2.connectedComponents(mask)
        flat = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
        changes = np.flatnonzero(flat[1:] != flat[:-1])
        ys, starts = np.divmod(changes[::2], mask.shape[1] + 2)
        lengths, runs = changes[1::2] - changes[::2], labels[ys, starts].astype(np.intp)
        edges = np.full((4, count), -max(mask.shape))
        for edge, values in zip(edges, (-starts, -ys, starts + lengths, ys + 1), strict=True):
            np.maximum.at(edge, runs, values)
        edges[:, 0] = 0
        areas, *moments = (
            np.bincount(runs, lengths * weight, count)
            for weight in (1, starts + lengths / 2, ys + 0.5)
        )
        stats = np.vstack([-edges[:2], edges[2:] + edges[:2], areas.astype(int)]).T
        return cls(labels, stats, (np.array(moments) / np.maximum(areas, 1)).T, runs)
