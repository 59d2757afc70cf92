"""Flat, clean pieces of pages with their labels: made up, or cut from real ones."""

import random
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from digitize.arrays import Array
from digitize.training.detector import damage, lists, ornaments, pictures, prose
from digitize.training.detector.crops import crops
from digitize.training.detector.draft import Draft
from digitize.training.detector.labels import SIDE, Box, turned
from digitize.training.detector.real_pages import piece_of
from digitize.training.detector.stock import Stock
from digitize.training.detector.tables import table

#: This share of pages is cut from real scans.
REAL_SHARE = 0.13
#: This share lies on its side or its head.
TURNED_SHARE = 0.08
#: This share of made-up pages has smeared, faded or cut lines.
SPOILED_SHARE = 0.25
Block = Callable[[Draft, Box], float]


def training_page(stock: Stock, seed: int) -> tuple[Array, Array]:
    rng = random.Random(seed)
    if stock.pages and rng.random() < REAL_SHARE:
        grey, labels = piece_of(rng, rng.choice(stock.pages))
    else:
        grey, labels = _made_up(Draft(rng, stock))
    if rng.random() < TURNED_SHARE:
        turns = rng.randint(1, 3)
        return np.rot90(grey, turns).copy(), turned(labels, turns)
    return grey, labels


def _made_up(draft: Draft) -> tuple[Array, Array]:
    rng, kind = draft.rng, draft.rng.random()
    left, top = rng.uniform(-150, 130), rng.uniform(-100, 160)
    right, bottom = SIDE - rng.uniform(-250, 130), SIDE - rng.uniform(-100, 120)
    draft.canvas.colour[:] = rng.choice((0, 0, rng.randint(0, 80)))
    if kind < 0.07:
        crops(draft)
    elif kind < 0.095:
        pictures.paint(draft, (left, top, right, bottom), rng.choice((None, pictures.texture)))
    else:
        if draft.chance(0.3):
            side, above, below = rng.uniform(4, 70), rng.uniform(10, 70), rng.uniform(25, 70)
            damage.surround(draft, (left - side, top - above, right + side, bottom + below))
        if kind > 0.125:
            _type_area(draft, (left, top, right, bottom))
        if draft.chance(SPOILED_SHARE):
            damage.spoil_lines(draft)
    damage.dirt(draft)
    return draft.canvas.grey(), draft.canvas.labels


def _type_area(draft: Draft, box: Box) -> None:
    (left, top, right, bottom), core = box, draft.core
    # Each page has much of one kind of block.
    favourite = draft.rng.choice(list(_BLOCKS))
    weights = [weight * (5 if block is favourite else 1) for block, weight in _BLOCKS.items()]
    if draft.chance(0.12):
        ornaments.frame(draft, (left - core, top - 1.5 * core, right + core, bottom + core))
    y = prose.running_head(draft, left, top, right) if draft.chance(0.55) else top
    end = bottom - draft.chance(0.5) * 4 * core
    while y < min(end - 3 * core, SIDE):
        if draft.chance(0.25):
            y = prose.heading(draft, (left, y, right, end), largest=11)
        else:
            y = _columns(draft, (left, y, right, end), weights)
    if end < bottom:
        prose.running_head(draft, left, max(y, end) + core, right)


def _columns(draft: Draft, box: Box, weights: list[float]) -> float:
    (left, top, right, bottom), rng, core = box, draft.rng, draft.core
    count = min(rng.choice((1, 1, 1, 2, 2, 2, 3, 4, 5, 6)), max(1, int((right - left) / core / 13)))
    shares = [rng.uniform(0.5, 1.5) if draft.chance(0.2) else 1 for _ in range(count)]
    aside = rng.randint(0, 1) if count == 2 and draft.chance(0.3) else None
    if aside is not None:
        shares[aside] = 0.25
    gutter = max(6, core * rng.choice((rng.uniform(1, 2), rng.uniform(1.5, 5))))
    edges = left + (right - left + gutter) * np.cumsum([0, *shares]) / sum(shares)
    bottom, end = min(bottom, SIDE + 30, top + rng.uniform(150, 1200)), top + 2 * core
    ruled = draft.chance(0.3)
    for n, (start, stop) in enumerate(pairwise(edges.tolist())):
        fill = prose.margin_notes if n == aside else partial(_column, weights=weights)
        if start < SIDE:
            end = max(end, fill(draft, (start, top, stop - gutter, bottom)))
        if ruled and n:
            x = start - gutter / 2
            draft.canvas.rule((x, top, x, bottom - core), draft.pen())
    return max(end, bottom) if count > 1 else end


def _column(draft: Draft, box: Box, weights: list[float]) -> float:
    (left, y, right, bottom), rng = box, draft.rng
    for _ in range(30):
        if y > bottom - 2.2 * draft.core or right - left < 4 * draft.core:
            break
        y = rng.choices(list(_BLOCKS), weights)[0](draft, (left, y, right, bottom))
        y += rng.choice((0, 0, 0.5, 1, 3)) * draft.core * rng.random()
    return y


def _panel(draft: Draft, box: Box) -> float:
    """A block on a tint, or in a frame."""
    (left, top, right, bottom), rng = box, draft.rng
    pad, kind = draft.core * rng.uniform(0.4, 2), rng.random()
    banner = partial(prose.heading, largest=8)
    blocks: list[Block] = [prose.heading, prose.heading, banner, prose.prose, prose.verse, table]
    draft.in_panel = True
    end = rng.choice(blocks)(draft, (left + pad, top + pad + 2, right - pad, bottom - pad)) + pad
    draft.in_panel = False
    if kind < 0.8:
        ornaments.tint(draft, (left, top + 2, right, end), dark=kind < 0.5)
    if kind > 0.7:
        ornaments.frame(draft, (left, top + 2, right, end))
    return end + 2


_BLOCKS: dict[Block, float] = {
    prose.prose: 5, prose.verse: 1.2, prose.heading: 2.5, prose.notes: 0.9, prose.figure: 1.5,
    table: 1.2, lists.contents: 0.6, lists.form: 0.7, lists.scattered: 0.7, lists.fractions: 0.15,
    _panel: 1.0, ornaments.divider: 1.2,
}  # fmt: skip
