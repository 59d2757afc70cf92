"""Blocks of running text. Each fills the top of a box, and gives where it ends."""

from digitize.training.detector import pictures
from digitize.training.detector.canvas import window
from digitize.training.detector.draft import Draft
from digitize.training.detector.font import Font
from digitize.training.detector.labels import GAP_BREAK, Box, Flag
from digitize.training.detector.ornaments import ornaments


def prose(draft: Draft, box: Box, font: Font | None = None, most: int = 14) -> float:
    (left, top, right, bottom), rng, canvas = box, draft.rng, draft.canvas
    font = font or (draft.body if draft.chance(0.8) else draft.font(rng.uniform(0.8, 1.25), 0.2))
    (ys, end), core = draft.rows(font, top, bottom, most), font.core
    justified, indent = draft.chance(0.7), rng.choice((0, 2, 4)) * core
    if ys and right - left > 12 * core and draft.chance(0.2):  # It hangs from a number.
        stop, gap = canvas.write(font, [font.number()], left, ys[0]), core * rng.uniform(0.5, 5)
        if gap < GAP_BREAK * core:
            canvas.flag((stop + 2, ys[0], stop + gap - 1, ys[0] + core), Flag.DOUBT)
        left, indent = stop + gap, 0
    if len(ys) > 4 and right - left > 25 * core and not draft.in_panel and draft.chance(0.12):
        cut = rng.uniform(0.3, 0.6) * (right - left)
        pictures.paint(draft, (right - cut, top + core / 2, right, end - core / 2))
        right -= cut + core
    for y in ys:
        _line(draft, font, (left + indent * (y == ys[0]), right), y, y == ys[-1], justified)
    return end


def _line(
    draft: Draft, font: Font, span: tuple[float, float], y: float, last: bool, justified: bool
) -> None:
    rng, (x, right) = draft.rng, span
    share = rng.uniform(0.05, 1) if last else rng.uniform(0.75, 1) if draft.chance(0.15) else 1
    words = font.fill((right - x) * share)
    if words and draft.chance(0.6 if last else 0.12):
        sign = font.sign()
        words = [*(words if font.measure([*words, sign]) < right - x else words[:-1]), sign]
    gaps = [font.space * rng.uniform(0.8, 1.2) for _ in words[1:]]
    if justified and not last and gaps:
        slack = (right - x - sum(word.shape[1] for word in words) - sum(gaps)) / len(gaps)
        gaps = [gap + slack for gap in gaps]
    stop = draft.canvas.write(font, words, x, y, gaps)
    if words and draft.chance(0.025):
        under, start = y + font.core * rng.uniform(1.15, 1.5), rng.choice((x, rng.uniform(x, stop)))
        draft.canvas.rule((start, under, stop, under), draft.pen(), known=False)


def notes(draft: Draft, box: Box) -> float:
    (left, top, right, bottom), rng = box, draft.rng
    if draft.chance(0.6):
        end = left + (right - left) * rng.choice((0.3, 1))
        draft.canvas.rule((left, top + 3, end, top + 3), draft.pen())
    return prose(draft, (left, top + 5, right, bottom), draft.font(rng.uniform(0.4, 0.85)), 5)


def margin_notes(draft: Draft, box: Box) -> float:
    (left, y, right, bottom), rng = box, draft.rng
    font, numbers = draft.font(rng.uniform(0.6, 1)), draft.chance(0.4)
    while (y := y + draft.core * rng.uniform(1, 12)) < bottom - 3 * draft.core:
        if numbers and (number := font.number()).shape[1] < right - left:
            draft.canvas.write(font, [number], rng.choice((left, right - number.shape[1])), y)
            y += 2 * draft.core
        else:
            y = prose(draft, (left, y, right, bottom), font, 4)
    return bottom


def verse(draft: Draft, box: Box) -> float:
    (left, top, right, bottom), rng = box, draft.rng
    font = draft.body if draft.chance(0.6) else draft.font(rng.uniform(1, 1.4))
    (ys, end), width = draft.rows(font, top, bottom, 8), (right - left) * rng.uniform(0.4, 0.8)
    x = left + (right - left - width) * rng.uniform(0, 0.5)
    flush, widest = draft.chance(0.4), rng.uniform(0.3, 2) * font.core
    for n, y in enumerate(ys):
        words = font.fill(width * rng.uniform(0.75, 1))
        ending = [font.sign()] + [font.number(), font.sign()] * (n % 2 * draft.chance(0.5))
        if words and (room := right - x - font.measure(words + ending)) > 0:
            gaps = [font.space] * (len(words + ending) - 1)
            gaps[len(words) - 1] += room if flush else min(room, widest * rng.random())
            draft.canvas.write(font, words + ending, x, y, gaps)
    return end


def heading(draft: Draft, box: Box, largest: float = 3.5) -> float:
    (left, y, right, bottom), rng = box, draft.rng
    align = rng.choice((0, 0.5, 0.5, 0.5, 1))
    over, under = (
        [rng.uniform(0.5, 1.2)] * draft.chance(0.35),
        [rng.uniform(0.7, 1.6)] * draft.chance(0.3),
    )
    for size in (*over, largest ** rng.uniform(0.05, 1), *under):
        font = draft.font(size, 0.25)
        font.space *= 1 + draft.chance(0.1)
        ys, y = draft.rows(font, y, bottom, 2, max(6.5, font.core * rng.uniform(1.55, 2.4)))
        for row in ys:
            if words := font.fill((right - left) * rng.uniform(0.3, 1)):
                x = left + align * (right - left - font.measure(words))
                stop = draft.canvas.write(font, words, x, row)
                if below := _adorn(draft, font.core, (x, row, stop, row + font.core), box):
                    y = max(y, below)
                    break
    return y


def _adorn(draft: Draft, core: float, line: Box, room: Box) -> float | None:
    """Colour or underline a heading, or put something beside it. Gives the foot of an emblem."""
    (x, row, stop, _), (left, _, right, _), rng = line, room, draft.rng
    top, foot = row - 0.3 * core, row + 1.3 * core
    if draft.chance(0.2) and not draft.in_panel:
        own = window((left, row - 0.5 * core, right, row + 1.4 * core))
        draft.canvas.colour[own] = rng.randint(40, 175)
    if draft.chance(0.1):
        draft.canvas.rule((x, row + 1.45 * core, stop, row + 1.45 * core), draft.pen(), known=False)
    if x - left > 3 * core and draft.chance(0.15):
        ornaments(draft, (x - 3 * core, top, x - 0.7 * core, foot))
    elif x - left > 6 * core and not draft.in_panel and draft.chance(0.3):
        at, side = left + (x - left - 5 * core) * rng.random(), core * rng.uniform(2.5, 4)
        maker = rng.choice((pictures.cartoon, pictures.edges, pictures.photograph))
        pictures.paint(draft, (at, top, at + side, top + side), maker, shaped=1)
        return row + side
    elif right - stop > 2 * core + 8 * draft.core and core > 2.5 * draft.core:  # A masthead's ear.
        prose(draft, (stop + core * rng.uniform(0.6, 2), top, right, foot))
    return None


def running_head(draft: Draft, left: float, top: float, right: float) -> float:
    rng, font = draft.rng, draft.font(draft.rng.uniform(0.45, 1.3))
    for n, place in enumerate(rng.sample((0, 0.5, 1), rng.choice((1, 1, 2, 2, 3)))):
        words = font.fill((right - left) * rng.uniform(0.1, 0.27)) if n else [font.number()]
        draft.canvas.write(font, words, left + place * (right - left - font.measure(words)), top)
    if draft.chance(0.35):
        draft.canvas.rule((left, top + 1.8 * font.core, right, top + 1.8 * font.core), draft.pen())
    return top + font.core * rng.uniform(2.2, 5)


def figure(draft: Draft, box: Box) -> float:
    """A picture, and perhaps its caption."""
    (left, top, right, bottom), rng = box, draft.rng
    width = (right - left) * rng.choice((1, rng.uniform(0.2, 1)))
    end, x = min(bottom, top + rng.uniform(30, 330)), left + (right - left - width) * rng.random()
    if end - top < 25:
        return top
    pictures.paint(draft, (x, top + 3, x + width, end - 2))
    return (
        prose(draft, (x, end, x + width, bottom), draft.font(0.8), 2) if draft.chance(0.5) else end
    )
