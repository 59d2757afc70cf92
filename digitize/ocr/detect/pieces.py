"""Join the pieces of a line where its band broke, and part them at rules. Sizes are in cores."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.track import Track

#: Pieces this close may be parts of one word, which reads worse in two.
WIDEST_BREAK = 0.7
#: Their middles must be this nearly level.
MOST_STEP = 0.3
#: And their cores within this factor, unless one is too short to measure.
MOST_UNLIKE = 1.25
#: Such a piece is under this long.
SHORT = 2.5
#: A line is cut this far short of a rule.
CLEARANCE = 0.25
#: What a rule would cut off a line is the rule's own ink, if it is no longer than this.
SLIVER = 0.5


def join_pieces(tracks: list[Track]) -> list[Track]:
    # Kept in the order of their right ends' heights, so that few need be compared.
    lines: list[Track] = []
    for piece in sorted(tracks, key=lambda track: track.left):
        reach = MOST_STEP * piece.core
        first, end = (bisect(lines, piece.middle + d, key=_end_middle) for d in (-reach, reach))
        for n in range(first, end):
            if _carries_on(lines[n], piece):
                piece = _joined(lines.pop(n), piece)
                break
        lines.insert(bisect(lines, _end_middle(piece), key=_end_middle), piece)
    return lines


def _end_middle(track: Track) -> float:
    return float(track.ys[-1]) + track.core / 2


def _carries_on(line: Track, piece: Track) -> bool:
    small, large = sorted((line.core, piece.core))
    unlike = MOST_UNLIKE ** (2 if min(line.length, piece.length) < SHORT else 1)
    near = -small < piece.left - line.right < WIDEST_BREAK * small and piece.right > line.right
    return near and large < unlike * small and line.light == piece.light


def _joined(line: Track, piece: Track) -> Track:
    minor, main = sorted((line, piece), key=lambda track: track.right - track.left)
    beyond = (minor.xs < main.left) | (minor.xs > main.right)
    ys = minor.ys if minor.length > SHORT else main.header(minor.xs)
    xs, ys = np.append(main.xs, minor.xs[beyond]), np.append(main.ys, ys[beyond])
    order = xs.argsort()
    return replace(main, left=line.left, right=piece.right, xs=xs[order], ys=ys[order])


def cut_at_rules(tracks: list[Track], upright_rules: Array) -> list[Track]:
    """No line crosses an upright rule."""
    rules = sorted(((x0 + x1) / 2, top, bottom) for x0, top, x1, bottom in upright_rules.tolist())
    return [piece for track in tracks for piece in _between(track, rules)] if rules else tracks


def _between(track: Track, rules: list[tuple[float, float, float]]) -> Iterator[Track]:
    walls = [
        x
        for x, top, bottom in rules
        if track.left < x < track.right and top < track.header(x) < bottom - track.core
    ]
    if not walls:
        yield track
        return
    clear = CLEARANCE * track.core
    for left, right in pairwise([track.left - clear, *walls, track.right + clear]):
        if right - left > 2 * clear + SLIVER * track.core:
            yield track.between(left + clear, right - clear)
