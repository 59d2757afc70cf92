"""A page has few sizes of type, so its lines together measure each better than one line does."""

from dataclasses import replace

import numpy as np

from digitize.ocr.detect.track import Track

#: The network's measure of a core is out by about this share.
SPREAD = 0.06
#: Cores are compared in steps of this share.
STEP = 0.005
#: Each core moves this many times to the mean of those that are like it.
ROUNDS = 3


def with_shared_sizes(tracks: list[Track]) -> list[Track]:
    if len(tracks) < 2:
        return tracks
    cores, lengths = np.array([(track.core, track.length) for track in tracks]).T
    sizes, own = np.unique(np.round(np.log(cores) / STEP) * STEP, return_inverse=True)
    weights, shared = np.bincount(own, lengths), sizes
    for _ in range(ROUNDS):
        likeness = weights * np.exp(-(((shared[:, None] - sizes) / SPREAD) ** 2) / 2)
        shared = likeness @ sizes / likeness.sum(axis=1)
    # The network places a line's middle, which stays where it is.
    return [
        replace(track, core=core, ys=track.ys + (track.core - core) / 2)
        for track, core in zip(tracks, np.exp(shared)[own].tolist(), strict=True)
    ]
