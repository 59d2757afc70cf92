"""Words and lines that were cut out closely, as images of one word or line are."""

import cv2

from digitize.training.detector.canvas import window
from digitize.training.detector.draft import Draft
from digitize.training.detector.labels import SIDE


def crops(draft: Draft) -> None:
    rng, y = draft.rng, 30.0
    while y < SIDE - 60:
        draft.core, x = rng.uniform(6, 22), rng.uniform(20, 100)
        while x < SIDE - 60:
            cut_out = _real_word if draft.stock.words and draft.chance(0.35) else _made_up
            x = cut_out(draft, x, y) + draft.core * 3.5 + rng.uniform(10, 90)
        y += 2.5 * draft.core + rng.uniform(25, 70)
    draft.canvas.clip = (0, 0, SIDE, SIDE)


def _made_up(draft: Draft, x: float, y: float) -> float:
    """With bits of the lines above and below."""
    rng, canvas, font = draft.rng, draft.canvas, draft.font(1, same=0)
    words = font.fill(rng.choice((3 * font.core, 5 * font.core, 9 * font.core, SIDE)))
    words = (words or [font.number()]) + [font.sign()] * draft.chance(0.15)
    left, right = (font.core * rng.uniform(0, 0.5) for _ in range(2))
    top, bottom = y - font.core * rng.uniform(0.2, 0.9), y + font.core * rng.uniform(1.1, 1.9)
    box = x - left, top, x + font.measure(words) + right, bottom
    canvas.clip = tuple(int(min(max(edge, 0), SIDE)) for edge in box)
    canvas.ground[window(box)] = rng.choice((255, rng.randint(215, 255)))
    for side in (-1, 1):
        canvas.write(font, font.fill(SIDE), x - 30, y + side * draft.pitch(font), known=False)
    return canvas.write(font, words, x, y)


def _real_word(draft: Draft, x: float, y: float) -> float:
    word, canvas = draft.rng.choice(draft.stock.words), draft.canvas
    scale = draft.core / word.core
    image = cv2.resize(word.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    x, top = round(x), round(y - word.header * scale)
    canvas.clip = (0, 0, SIDE, SIDE)
    canvas.paste(255 - image, x, top)
    canvas.mark(
        x + word.left * scale, x + word.right * scale, top + word.header * scale, draft.core
    )
    return x + image.shape[1]
