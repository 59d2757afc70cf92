"""Blocks of short, separate pieces. Each fills the top of a box, and gives where it ends."""

from itertools import product

import numpy as np

from digitize.training.detector.canvas import Pen
from digitize.training.detector.draft import Draft
from digitize.training.detector.labels import Box, Flag


def scattered(draft: Draft, box: Box) -> float:
    """Options, sums, dates and lone signs."""
    (left, top, right, bottom), rng = box, draft.rng
    font, count = draft.font(), rng.randint(1, 5)
    ys, end = draft.rows(font, top, bottom, 5, font.core * rng.uniform(2, 4.5))
    width = (right - left) / count
    for y, n in product(ys, range(count)):
        number, sign = font.number(), font.sign()
        choices = [number], [sign], [number, sign, font.number()], [number, *font.fill(width / 2)]
        words = rng.choices(choices, (3, 1, 3, 3))[0]
        if draft.chance(0.7) and (room := width - 3 * font.core - font.measure(words)) > 0:
            x = left + n * width + room * rng.choice((0, rng.random()))
            stop, under = draft.canvas.write(font, words, x, y), y + 1.4 * font.core
            if draft.chance(0.15):
                draft.canvas.rule((x, under, stop + 2, under), Pen(1, 220), known=False)
    return end


def fractions(draft: Draft, box: Box) -> float:
    (left, top, right, bottom), rng, canvas = box, draft.rng, draft.canvas
    font, small = draft.body, draft.font(rng.uniform(0.7, 1), same=1)
    ys, end = draft.rows(font, top, bottom, 3, font.core * rng.uniform(3.6, 5))
    for y in ys:
        x, bar = left, y + font.core / 2
        while (room := right - x - 9 * font.core) > 0:
            words = font.fill(room * rng.random()) if draft.chance(0.5) else [font.sign()]
            x = canvas.write(font, words, x, y) + font.core * rng.uniform(0.6, 1.2)
            parts = {bar - 1.45 * small.core: small.number(), bar + small.core / 2: small.number()}
            width = max(part.shape[1] for part in parts.values()) + 2
            if x + width < right:
                for row, part in parts.items():
                    canvas.write(small, [part], x + (width - part.shape[1]) / 2, row)
                canvas.rule((x, bar, x + width, bar), Pen(1, 230), known=False)
            x += width + font.core * rng.uniform(0.6, 1.2)
    return end


def contents(draft: Draft, box: Box) -> float:
    """Titles and page numbers, with leaders that are not text."""
    (left, top, right, bottom), rng, canvas, font = box, draft.rng, draft.canvas, draft.body
    core, (ys, end) = font.core, draft.rows(font, top, bottom, 20)
    dots = Pen(1 + (core > 9), rng.randint(140, 255), rng.choice((0, 3, 4, 5, 5, 8, 12)))
    tab, lift = draft.chance(0.4) * rng.uniform(3, 12) * core, rng.choice((0.95, 0.95, 0.5)) * core
    x = left + 7 * core * (draft.chance(0.5) and right - left > 25 * core)
    for y in ys:
        if x > left:
            canvas.write(font, [font.number()], left, y)
        stop = canvas.write(font, font.fill((right - x - 8 * core) * rng.uniform(0.3, 1)), x, y)
        number = font.number()
        canvas.write(font, [number], right - number.shape[1], y)
        if dots.dash and stop + 2 * core < (until := right - number.shape[1] - core):
            stops = np.arange(until, stop + 2 * core, -tab).tolist() if tab else [until]
            for at in stops:
                start = at - 1.6 * core if tab else stop + core / 2
                canvas.rule((start, y + lift, at, y + lift), dots, known=False)
    return end


def form(draft: Draft, box: Box) -> float:
    """Labels, each with boxes or a line to write on."""
    (left, top, right, bottom), rng, canvas, font = box, draft.rng, draft.canvas, draft.body
    filler = draft.font(rng.uniform(1, 1.5), 0, rng.choice(("hand", "hand", "print", "latin")))
    core, pen = font.core, Pen(1, rng.randint(120, 255), rng.choice((0, 3, 3, 4, 8)))
    ys, end = draft.rows(font, top + 0.6 * core, bottom, 8, core * rng.uniform(2.8, 4.5))
    for y in ys:
        x = left
        while x < right - 12 * core:
            label = font.fill(min(right - x - 6 * core, core * rng.uniform(4, 14)))
            x = canvas.write(font, label, x, y) + core / 2
            stop = min(right, x + core * rng.uniform(6, 40))
            if draft.chance(0.12):
                for at in np.arange(x, stop - 2 * core, 2 * core).tolist():
                    square = at, y - core / 2, at + 2 * core, y + 1.5 * core
                    canvas.outline(square, Pen(1, pen.strength))
            else:
                canvas.rule((x, y + 1.1 * core, stop, y + 1.1 * core), pen, known=False)
                if draft.chance(0.55):
                    start = x + core * rng.uniform(1.5, 4)
                    answer = filler.fill((stop - start - 2 * core) * rng.uniform(0.5, 1))
                    canvas.write(
                        filler, answer, start, y + core * rng.uniform(0.6, 1.1) - filler.core
                    )
                    canvas.flag((x, y, start - 2, y + core), Flag.DOUBT)
            x = stop + core / 2
    return end
