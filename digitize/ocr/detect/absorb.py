"""Give each line its loose pieces: matras, dots and punctuation. Sizes are in the line's own."""

import numpy as np

from digitize.arrays import Array
from digitize.ocr.detect.chain import Chain
from digitize.ocr.detect.marks import TALLEST_WORD
from digitize.ocr.prepare.blobs import Blobs

#: A line's loose marks lie within this far above and below its middle, and beyond its ends.
ABOVE, BELOW, BEYOND = 1.0, 1.15, 0.9
#: Its surroundings are claimed in level steps this long.
CLAIM_STEP = 8
#: A chain of marks over this many body cores high may be a picture, and owns nothing near it.
LARGEST_OWNER = 4.0
#: The area of the smallest full stop, and how far from the line's middle one lies.
LEAST_DOT, DOT_REACH = 0.006, 0.75
#: No part is higher than this; nor, beside a tall owner, than this many body cores.
HIGHEST_PART, HIGHEST_BESIDE_TALL = 2.0, 0.8
#: A loose matra is narrower than the first and lower than the second, of either pair.
LOOSE_MATRAS = ((1.0, 0.72), (2.5, 0.55))
#: Any other part is this near to the line's middle, and to its ends.
NEAR_MIDDLE, NEAR_END = 0.55, 1 / 3


def absorb(chains: list[Chain], blobs: Blobs, dots: Array, core: float) -> list[Chain]:
    """Drop chains that are pieces of a longer one, and stretch each over its punctuation."""
    owners = np.zeros(blobs.labels.shape, np.min_scalar_type(len(chains)))
    kept: list[Chain] = []
    for chain in sorted(chains, key=lambda c: (c.left - c.right) * c.size):
        row = min(int(chain.curve[0]), len(owners) - 1)
        index = owners[max(row, 0), int(chain.centre)]
        if index and _is_part(chain, kept[index - 1], core):
            kept[index - 1].stretch_over(chain.left, chain.right)
            continue
        kept.append(chain)
        if chain.size < LARGEST_OWNER * core:
            _claim(owners, chain, len(kept))
    ys = blobs.ys[dots].astype(int)
    columns = (
        owners[ys, blobs.xs[dots].astype(int)],
        *blobs.boxes[dots, ::2].T,
        ys,
        blobs.areas[dots],
    )
    for index, left, right, y, area in np.transpose(columns)[columns[0] > 0].tolist():
        owner = kept[index - 1]
        outside = (left < owner.left or right > owner.right) and area > LEAST_DOT * owner.size**2
        if outside and abs(y - owner.middle(left)) < DOT_REACH * owner.size:
            owner.stretch_over(left, right)
    return kept


def _is_part(chain: Chain, owner: Chain, core: float) -> bool:
    width, height = (chain.right - chain.left) / owner.size, chain.size / owner.size
    # A tall owner may be a scrap of a picture, which must not swallow a word beside it.
    beside_tall = owner.size > TALLEST_WORD * core and chain.size > HIGHEST_BESIDE_TALL * core
    if beside_tall or height > HIGHEST_PART:
        return False
    if any(width < widest and height < highest for widest, highest in LOOSE_MATRAS):
        return True
    beyond = max(owner.left - chain.centre, chain.centre - owner.right)
    offset = abs(chain.curve[0] - owner.middle(chain.centre))
    return bool(beyond < NEAR_END * owner.size and offset < NEAR_MIDDLE * owner.size)


def _claim(owners: Array, chain: Chain, index: int) -> None:
    """Mark the chain's surroundings as its own, where no longer chain has."""
    start, end = chain.left - BEYOND * chain.size, chain.right + BEYOND * chain.size
    steps = 1 + int((end - start) / (CLAIM_STEP * chain.size))
    for n in range(steps):
        left, right = start + (end - start) * n / steps, start + (end - start) * (n + 1) / steps
        middle = chain.middle((left + right) / 2)
        top, bottom = middle - ABOVE * chain.size, middle + BELOW * chain.size
        window = owners[max(0, int(top)) : max(0, int(bottom)), max(0, int(left)) : int(right)]
        np.putmask(window, window == 0, index)
