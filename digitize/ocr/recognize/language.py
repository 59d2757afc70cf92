"""A character n-gram model of all five languages, over the line network's labels."""

import string
from functools import cache

import numpy as np

from digitize import script
from digitize.arrays import Array
from digitize.networks.modelfile import ModelFile, shipped_part

ORDER = 6
#: Costs are stored in a byte, in steps of this many nats.
COST_STEP = 1 / 14
_BUCKET_SHIFT, _KEY_SHIFT = 12, 16
# All digits of a script are one symbol, so the model can never prefer one number to another.
_ONE_KIND = {
    ord(label): group[0]
    for group in (script.DIGITS, string.digits, *script.ALIKE_MARKS)
    for label in group
}


def symbols_of(labels: str, alphabet: str) -> Array:
    """These labels as symbols of a model with this alphabet. One that it lacks is the blank."""
    index = {label: n for n, label in enumerate(alphabet)}
    return np.array([index.get(label, 0) for label in labels.translate(_ONE_KIND)], np.uint64)


def ngrams(symbols: Array) -> Array:
    """Row n holds the n + 1 symbols that end at each label, packed a byte each."""
    keys = np.tile(symbols, (ORDER, 1))
    for n in range(1, ORDER):
        keys[n, 1:] |= keys[n - 1, :-1] << np.uint64(8)
    return keys


def hashed(keys: Array) -> Array:
    """Half the size, at the price of mistaking about one unseen n-gram in 2,000 for a known one."""
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)).astype(np.uint32)


def stored(hashes: Array, costs: Array, backoffs: Array) -> dict[str, Array]:
    """A model file's arrays, from its n-grams in order of hash.

    A hash's top bits are its bucket, so only the rest are kept, beside the costs that they find.
    """
    sizes = np.bincount(hashes >> _BUCKET_SHIFT, minlength=2 ** (32 - _BUCKET_SHIFT))
    entries = hashes << _KEY_SHIFT | backoffs.astype(np.uint32) << 8 | costs
    return {"sizes": sizes.astype(np.uint8), "entries": np.append(entries, np.uint32(0))}


class LanguageModel:
    def __init__(self, file: ModelFile) -> None:
        self._alphabet: str = file.settings["alphabet"]
        self._entries = file["entries"]
        self._starts = np.cumulative_sum(file["sizes"], dtype=np.int32, include_initial=True)

    def symbols(self, labels: str) -> Array:
        return symbols_of(labels, self._alphabet)

    def _find(self, hashes: Array) -> Array:
        """Each one's entry, or 0. Hashes are even, so a bucket holds only one or two."""
        buckets, keys = (hashes >> _BUCKET_SHIFT).astype(np.intp), hashes << _KEY_SHIFT
        at, ends = self._starts.take(buckets).astype(np.intp), self._starts.take(buckets + 1)
        found = self._entries.take(at)
        behind = np.flatnonzero((found < keys) & (at < ends))
        while len(behind):
            at[behind] += 1
            found[behind] = self._entries.take(at[behind])
            behind = behind[(found[behind] < keys[behind]) & (at[behind] < ends[behind])]
        return found * (((found ^ keys) >> _KEY_SHIFT == 0) & (at < ends))

    def costs(self, symbols: Array) -> Array:
        """The negative log probability of each symbol, given those before it."""
        entries = self._find(hashed(ngrams(symbols)).ravel()).reshape(ORDER, -1)
        own, backoff = entries & 0xFF, entries >> 8 & 0xFF
        costs = np.where(entries[0], own[0], 0xFF)
        for n in range(1, ORDER):
            costs[1:] += backoff[n - 1, :-1]
            costs = np.where(entries[n], own[n], costs)
        return costs * COST_STEP


@cache
def shipped_language(name: str = "language") -> LanguageModel:
    return LanguageModel(shipped_part(name))
