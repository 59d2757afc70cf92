"""Connected ink, measured from its runs: several times faster than OpenCV's statistics."""

from dataclasses import dataclass

import cv2
import numpy as np

from digitize.arrays import Array
from digitize.page import Box


@dataclass(frozen=True)
class Blobs:
    """Each array but `labels` and `runs` has a value a blob. Blob 0 is the paper, and is empty."""

    labels: Array
    #: The blob of each level run of ink, row by row from the top left.
    runs: Array
    #: Rows of left, top, right and bottom.
    boxes: Array
    widths: Array
    heights: Array
    areas: Array
    #: The middles of their ink.
    xs: Array
    ys: Array

    @classmethod
    def of(cls, mask: Array) -> "Blobs":
        count, labels = cv2.connectedComponents(mask)
        flat = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
        changes = np.flatnonzero(flat[1:] != flat[:-1])
        rows = changes[::2] // (mask.shape[1] + 2)
        starts, lengths = changes[::2] - rows * (mask.shape[1] + 2), changes[1::2] - changes[::2]
        runs = labels.take(rows * mask.shape[1] + starts).astype(np.intp)
        edges = np.full((4, count), -max(mask.shape))
        for edge, values in zip(edges, (-starts, -rows, starts + lengths, rows + 1), strict=True):
            np.maximum.at(edge, runs, values)
        edges[:2] *= -1
        edges[:, 0] = 0
        areas = np.bincount(runs, lengths, count).astype(int)
        xs, ys = (
            np.bincount(runs, lengths * middles, count) / np.maximum(areas, 1)
            for middles in (starts + lengths / 2, rows + 0.5)
        )
        widths, heights = edges[2:] - edges[:2]
        return cls(labels, runs, edges.T, widths, heights, areas, xs, ys)

    def __len__(self) -> int:
        return len(self.areas)

    def cut_out(self, blob: int) -> tuple[tuple[slice, slice], Array]:
        """The window that a blob lies in, and its own ink there."""
        left, top, right, bottom = self.boxes[blob].tolist()
        window = np.s_[top:bottom, left:right]
        return window, (self.labels[window] == blob).view(np.uint8)

    def around(self, chosen: Array | list[int]) -> Box:
        return Box.around(self.boxes[chosen].tolist())
