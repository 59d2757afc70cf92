"""Join tracks that are pieces of one line, now that each one's header and core are known."""

from dataclasses import replace

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.header import Track

#: Pieces are at most this many cores apart, and this many out of level.
WIDEST_GAP, MOST_STEP = 2.2, 0.45
#: Their cores are within the first factor, or the second if one is too short to measure well.
UNLIKE, UNLIKE_IF_SHORT = 1.22, 1.7
SHORT = 3.0


def join_pieces(tracks: list[Track], upright_rules: Array) -> list[Track]:
    """Pieces that overlap would be read twice, and short ones read worse alone."""
    joined: list[Track] = []
    near: list[int] = []
    for track in sorted(tracks, key=lambda track: track.ys.min()):
        top = track.ys.min()
        near = [n for n in near if joined[n].ys.max() + MOST_STEP * joined[n].core > top]
        for n in [n for n in near if _continue(joined[n], track, upright_rules)]:
            track, joined[n] = _join(joined[n], track), replace(joined[n], core=0)
            near.remove(n)
        near.append(len(joined))
        joined.append(track)
    return [track for track in joined if track.core]


def _continue(a: Track, b: Track, rules: Array) -> bool:
    start, end = min(a.right, b.right), max(a.left, b.left)
    small, large = sorted((a.core, b.core))
    if end - start > WIDEST_GAP * small or a.in_picture != b.in_picture:
        return False
    short = min(a.length, b.length) < SHORT
    x = (start + end) / 2
    y = float(a.header(x)) + a.core / 2
    if (
        large > small * (UNLIKE_IF_SHORT if short or end < start else UNLIKE)
        or abs(y - b.header(x) - b.core / 2) > MOST_STEP * small
    ):
        return False
    return not any_between(rules, start, y, end, y)


def _join(a: Track, b: Track) -> Track:
    minor, main = sorted((a, b), key=lambda track: track.right - track.left)
    beyond = ((minor.xs < main.left) | (minor.xs > main.right)) & (minor.length > SHORT)
    xs, ys = np.append(main.xs, minor.xs[beyond]), np.append(main.ys, minor.ys[beyond])
    order = xs.argsort()
    return replace(
        main, left=min(a.left, b.left), right=max(a.right, b.right), xs=xs[order], ys=ys[order]
    )


def any_between(rules: Array, left: float, top: float, right: float, bottom: float) -> bool:
    """Whether one of these upright rules passes through the box."""
    across = (rules[:, 2] >= left) & (rules[:, 0] <= right)
    return bool((across & (rules[:, 1] < bottom) & (rules[:, 3] > top)).any())
