"""Build the language model: interpolated Kneser-Ney, less the rarest long n-grams."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.networks import modelfile
from digitize.ocr.recognize.alphabet import LABELS, to_labels
from digitize.ocr.recognize.language import COST_STEP, ORDER, hashed, ngrams, stored, symbols_of
from digitize.training.texts import LANGUAGES, SCHOLARLY, running_text

DISCOUNT = 0.85
#: The least count at which an n-gram of each length is kept.
LEAST_COUNTS = (1, 1, 1, 2, 4, 7)
_BYTE = np.uint64(8)


def training_texts(data: Path) -> Iterator[str]:
    yield from (running_text(data / "text", name) for name in (*LANGUAGES, *SCHOLARLY))
    # Each word of a list is seen once, which is enough for its shorter n-grams.
    yield from (path.read_text("utf-8") for path in sorted(data.glob("text/*.words")))
    for truth in sorted(data.glob("printed/train/*/*.gt.txt")):
        yield script.colons_to_visargas(script.tidy(truth.read_text("utf-8")))


def build(lines: Iterable[str], path: Path) -> None:
    words = [word for line in lines for word in line.split()]
    spelled = {word: to_labels(word) + " " for word in set(words)}
    known = set(LABELS)
    spelled = {word: labels for word, labels in spelled.items() if known >= set(labels)}
    text = "".join([spelled.get(word, "") for word in words])
    rows = ngrams(symbols_of(text, LABELS))[:, ORDER:]
    counted = [np.unique(row, return_counts=True) for row in rows]
    keys: list[Array] = []
    chances: list[Array] = []
    backoffs: list[Array] = []
    for n, (grams, seen) in enumerate(counted):
        counts = seen if n == ORDER - 1 else _continuations(grams, counted[n + 1][0], n)
        kept = seen >= LEAST_COUNTS[n]
        contexts, context = np.unique(grams >> _BYTE, return_inverse=True)
        own = kept * (counts - DISCOUNT) / np.bincount(context, counts)[context]
        left_over = 1 - np.bincount(context, own)
        if n:
            shorter = chances[-1][_find(keys[-1], _last(grams, n))]
            at = _find(keys[-1], contexts)
            present = keys[-1][at] == contexts
            backoffs[-1][at[present]] = left_over[present]
        else:
            shorter = np.full(len(grams), 1 / len(LABELS))
        keys.append(grams[kept])
        chances.append((own + left_over[context] * shorter)[kept])
        backoffs.append(np.ones(kept.sum()))
    # Of two n-grams with one hash, the shorter is kept.
    hashes, first = np.unique(hashed(np.concatenate(keys)), return_index=True)
    arrays = stored(hashes, _cost(chances)[first], _cost(backoffs)[first])
    modelfile.save(path, "language", arrays, alphabet=LABELS)


def _last(grams: Array, count: int) -> Array:
    return grams & np.uint64(256**count - 1)


def _find(keys: Array, wanted: Array) -> Array:
    return np.asarray(np.minimum(keys.searchsorted(wanted), len(keys) - 1))


def _continuations(grams: Array, longer: Array, n: int) -> Array:
    """How many different symbols were seen before each n-gram."""
    return np.bincount(_find(grams, _last(longer, n + 1)), minlength=len(grams))


def _cost(chances: list[Array]) -> Array:
    steps = np.round(-np.log(np.concatenate(chances)) / COST_STEP)
    return np.asarray(np.clip(steps, 0, 255), np.uint8)
