"""A character n-gram model of all five languages, over the line network's labels."""

import string
from collections.abc import Iterable

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.modelfile import ModelFile

ORDER = 6
#: Costs are stored in a byte, in steps of this many nats.
COST_STEP = 1 / 14
_BUCKET_SHIFT = 12


def label_kinds(groups: Iterable[str]) -> Array:
    """For each label, the first label of its group, or else itself."""
    first = {label: group[0] for group in groups for label in group}
    return np.array([script.ALPHABET.index(first.get(c, c)) for c in script.ALPHABET], np.uint64)


# All digits of a script are one symbol, so the model can never prefer one number to another.
_SYMBOLS = label_kinds((script.DIGITS, string.digits, *script.ALIKE_MARKS))


def ngrams(labels: Array) -> Array:
    """Row n holds the n + 1 symbols that end at each label, packed a byte each."""
    keys = np.tile(_SYMBOLS[labels], (ORDER, 1))
    for n in range(1, ORDER):
        keys[n, 1:] |= keys[n - 1, :-1] << np.uint64(8)
    return keys


def hashed(keys: Array) -> Array:
    """Half the size, at the price of mistaking one unseen n-gram in 3,000 for a known one."""
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)).astype(np.uint32)


class LanguageModel:
    def __init__(self, file: ModelFile) -> None:
        self._keys, self._costs, self._backoffs = file["keys"], file["costs"], file["backoffs"]
        counts = np.bincount(self._keys >> _BUCKET_SHIFT, minlength=2 ** (32 - _BUCKET_SHIFT))
        self._starts = np.minimum(counts.cumsum() - counts, len(self._keys) - 1).astype(np.int32)

    def _find(self, keys: Array) -> Array:
        """Hashes are even, so their top bits lead to within a step or two: no binary search."""
        at = self._starts[keys >> _BUCKET_SHIFT]
        behind = np.flatnonzero(self._keys[at] < keys)
        while len(behind := behind[at[behind] < len(self._keys) - 1]):
            at[behind] += 1
            behind = behind[self._keys[at[behind]] < keys[behind]]
        return at

    def costs(self, labels: Array) -> Array:
        """The negative log probability of each label, given those before it."""
        keys = hashed(ngrams(labels))
        at = self._find(keys.ravel()).reshape(keys.shape)
        known = self._keys[at] == keys
        own, backoff = self._costs[at], self._backoffs[at] * known
        costs = np.where(known[0], own[0], 255).astype(np.int32)
        for n in range(1, ORDER):
            costs[1:] += backoff[n - 1, :-1]
            np.copyto(costs, own[n], where=known[n])
        return costs * COST_STEP
