"""Which language a text is in: English by its letters, the others by runs of characters."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from digitize import script
from digitize.arrays import Array, rises, running_sum
from digitize.networks.modelfile import ModelFile, part_path
from digitize.page import Language

MODEL = part_path("which-language")
DEVANAGARI: tuple[Language, ...] = ("hi", "mr", "sa", "ne")
#: Runs of up to this many characters are the evidence.
LONGEST_RUN = 5
#: They are hashed to this many bits.
HASH_BITS = 18
#: Evidence is stored in whole steps of this many nats.
STEP = 0.05
#: A text needs this many nats to differ from its page, so that a heading's few words do not.
PAGE_PRIOR = 12.0
_MIXER = np.uint32(0x9E3779B1)
_words = re.compile(f"[{script.LETTERS}]+").findall
_latin = re.compile("[A-Za-z]+").findall


def letters_of(text: str) -> str:
    """Its Devanagari words, each after a space."""
    return " ".join(["", *_words(text)])


def runs_in(letters: str) -> Array:
    """For each length of run, the hash of the one that ends at each character."""
    codes = np.frombuffer(letters.encode("utf-32-le"), np.uint32)
    runs = codes[None].repeat(LONGEST_RUN, axis=0)
    for length in range(LONGEST_RUN):
        if length:
            runs[length, 1:] += runs[length - 1, :-1]
        runs[length] *= _MIXER
    return runs >> (32 - HASH_BITS)


def languages_of(texts: Sequence[str]) -> tuple[Language | None, list[Language | None]]:
    """The main language of a page's texts, and each one's. A text with no letters has the main."""
    letters = [letters_of(text) for text in texts]
    native = list(map(len, letters))
    latin = [sum(map(len, found := _latin(text))) + len(found) for text in texts]
    if not any(native + latin):
        return None, [None] * len(texts)
    by_character = _costs().take(runs_in("".join(letters)), axis=0).sum(axis=0, dtype=np.int32)
    costs = STEP * rises(running_sum(by_character)[[0, *accumulate(native)]])
    # Counted by letters, a long quotation cannot outvote the text with its stronger evidence.
    usual = int(np.bincount(costs.argmin(axis=1), native, len(DEVANAGARI)).argmax())
    costs[:, usual] -= PAGE_PRIOR
    main = "en" if sum(latin) > sum(native) else DEVANAGARI[usual]
    return main, [
        "en" if english > ours else DEVANAGARI[best] if ours else main
        for english, ours, best in zip(latin, native, costs.argmin(axis=1), strict=True)
    ]


@cache
def _costs() -> Array:
    return ModelFile(MODEL)["costs"]
