"""Where a word may stand with a few errors, in many texts at once."""

from collections import defaultdict

import numpy as np

from digitize.arrays import Array
from digitize.store.folding import fold, squeeze

#: Rarer characters are all taken for one, which can only add places.
_LAST = 0xFFFF


class Sieve:
    def __init__(self, squeezed: str, errors: int) -> None:
        self._letters, self._errors = _codes(squeezed).tolist(), errors
        #: Each character as it is compared; 0 if a match runs across it; -1 until it is met.
        self._table = np.full(_LAST + 1, -1, np.int32)

    def places(self, texts: list[str]) -> dict[int, list[int]]:
        """For each text that has any, where the word may start: with the fewest errors first."""
        codes = self._folded(_codes("".join(texts)))
        (kept,) = (codes != 0).nonzero()
        within = self._within(codes.take(kept))
        starts = np.concatenate([np.flatnonzero(some[: len(kept)]) for some in within])
        bounds = np.cumsum([0, *map(len, texts)])
        # What was squeezed out before a start may be a part of the match.
        lasts, firsts = kept[starts], np.append(-1, kept)[starts] + 1
        owners = bounds.searchsorted(lasts, "right") - 1
        found: dict[int, list[int]] = defaultdict(list)
        for n, first, last in np.array(
            [owners, firsts - bounds[owners], lasts - bounds[owners]]
        ).T.tolist():
            found[n] += range(last, max(first, 0) - 1, -1)
        return found

    def _folded(self, codes: Array) -> Array:
        folded = self._table.take(codes)
        if len(new := np.unique(codes[folded < 0])):
            self._table[new] = [
                min(ord(squeeze(fold(chr(c))) or "\0"), _LAST) for c in new.tolist()
            ]
            folded = self._table.take(codes)
        return folded

    def _within(self, codes: Array) -> list[Array]:
        """Wu and Manber's search: for each count of errors, the starts that need no more."""
        codes = np.append(codes, np.zeros(len(self._letters) * 2, codes.dtype))
        rest = [np.ones(len(codes), bool)] * (self._errors + 1)
        for letter in reversed(self._letters):
            same, longer = codes[: len(rest[0]) - 2] == letter, list[Array]()
            for errors, after in enumerate(rest):
                starts = same & after[1:-1]
                if errors:  # This letter is missing or wrong, or has another before it.
                    starts |= rest[errors - 1][:-2] | rest[errors - 1][1:-1]
                    starts[:-1] |= longer[-1][1:]
                longer.append(starts)
            rest = longer
        return rest


def _codes(text: str) -> Array:
    return np.minimum(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32), _LAST)
