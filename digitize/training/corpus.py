"""Text to render: running text in five languages, and what running text has too little of."""

import random
import re
import string
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from digitize import script

LANGUAGE_SHARES = {"hin": 0.21, "mar": 0.18, "san": 0.27, "nep": 0.10, "eng": 0.24}
_BRACKETS = ("()", "()", "[]", "‘’", "‘’", "“”", "''", '""', "{}", "<>")
_ENDINGS = [*",,,..;:!?--–—", script.DANDA, script.DOUBLE_DANDA, script.ABBREVIATION, ":-", "..."]


def sentences(folder: Path, language: str) -> list[str]:
    """The lines of LANGUAGE.txt, spelled as a recognizer should give them."""
    text = (folder / f"{language}.txt").read_text("utf-8")
    mend = script.colons_to_visargas if language == "san" else script.mend_visargas
    return [mend(script.tidy(line)) for line in text.splitlines()]


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.words = {name: " ".join(sentences(folder, name)).split() for name in LANGUAGE_SHARES}
        vocabulary = {word for name in ("hin", "mar", "san", "nep") for word in self.words[name]}
        for path in folder.glob("*.words"):
            vocabulary.update(path.read_text("utf-8").split())
        plain = [word for word in sorted(vocabulary) if len(word) < 16 and script.is_readable(word)]
        self.redrawn = [[word for word in plain if letter in word] for letter in script.REDRAWN]
        by_akshara = defaultdict(list)
        for word in sorted(vocabulary):
            for akshara in script.aksharas(word):
                by_akshara[akshara].append(word)
        # Choosing an akshara first, and then a word with it, evens out the rare conjuncts.
        self.by_akshara = [words for words in by_akshara.values() if len(words) > 1]
        self.akshara_weights = list(accumulate(len(words) ** 0.3 for words in self.by_akshara))

    def redrawn_word(self, rng: random.Random) -> str:
        """A word with a letter that older presses drew differently."""
        return rng.choice(rng.choice(self.redrawn))

    def line(self, rng: random.Random) -> list[str]:
        """A few words, all of which the line network could give."""
        while True:
            words = [w for w in script.tidy(" ".join(self._draw(rng))).split() if len(w) < 40]
            if words and script.is_readable(" ".join(words)):
                return words

    def _draw(self, rng: random.Random) -> list[str]:
        kind = rng.random()
        if kind < 0.60:
            language = rng.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))[0]
            words = self._passage(rng, language, rng.randint(3, 30))
        elif kind < 0.86:
            pools = rng.choices(
                self.by_akshara, cum_weights=self.akshara_weights, k=rng.randint(1, 3)
            )
            words = [rng.choice(pool) for pool in pools]
        elif kind < 0.93:
            words = [nonsense(rng) for _ in range(rng.randint(1, 3))]
        else:
            words = [number(rng) for _ in range(rng.randint(1, 3))]
        at = rng.randrange(len(words))
        extra = rng.random()
        if extra < 0.08:
            words.insert(at, number(rng))
        elif extra < 0.13:
            words[at:at] = self._passage(rng, "eng", 4)
        elif extra < 0.20:
            gap, pair = rng.choice(("", "", " ")), rng.choice(_BRACKETS)
            words[at] = pair[0] + gap + words[at] + gap + pair[1]
        elif extra < 0.32:
            words[at] += rng.choice(("", "", " ")) + rng.choice(_ENDINGS)
        elif extra < 0.35:
            words.insert(at, rng.choice(script.PUNCTUATION + script.OM * 3))
        elif extra < 0.39:
            danda = rng.choice((script.DANDA, script.DOUBLE_DANDA))
            words += [danda, _digits(rng, script.DIGITS, 4), danda][: rng.randint(1, 3)]
        elif extra < 0.41:  # The mark of an item in a list.
            tag = rng.choice([*script.PRIMER[:18], *string.ascii_lowercase[:9], "ii", "iv"])
            words.insert(0, rng.choice(("({})", "({})", "{})", "{}.")).format(tag))
        elif extra < 0.425:
            words[at + 1 :] = "." * rng.randint(3, 12), number(rng)
        elif extra < 0.47:  # A word or two, amid English.
            before, after = (self._passage(rng, "eng", rng.randint(4, 14)) for _ in range(2))
            words = [*before, *words[:2], *after]
        return words

    def _passage(self, rng: random.Random, language: str, length: int) -> list[str]:
        source = self.words[language]
        start = rng.randrange(len(source) - length)
        words: list[str] = []
        while sum(map(len, words)) < length:
            words.append(source[start + len(words)])
        if language == "eng" and rng.random() < 0.3:
            style = rng.choice((str.upper, str.upper, str.title))
            return [style(word) for word in words]
        if language == "eng" and rng.random() < 0.1:
            return ["".join(rng.choices(string.ascii_letters + "./@", k=6)) for _ in words]
        if rng.random() < 0.08:  # A word broken at the end of a line.
            parts = script.aksharas(words[-1])
            words[-1] = "".join(parts[: rng.randint(1, max(1, len(parts)))]) + "-"
        return words


def nonsense(rng: random.Random) -> str:
    """A word of syllables that no language model would expect."""
    word = ""
    for _ in range(rng.randint(1, 4)):
        kind = rng.random()
        if kind < 0.15:
            word += rng.choice(script.VOWELS[:-2])
        else:
            if kind < 0.4:
                word += rng.choice(script.CONSONANTS + script.RA * 6) + script.VIRAMA
            if kind > 0.92:
                word += rng.choice(script.NUKTA_BEARERS) + script.NUKTA
            else:
                word += rng.choice(script.CONSONANTS)
            word += rng.choice(["", "", "", "", *script.MATRAS, *script.MATRAS[:6]])
        word += rng.choice([""] * 22 + [*script.NASALS * 2, script.VISARGA, script.AVAGRAHA])
    if rng.random() < 0.06:
        accents = ["", *script.ACCENTS]
        word = "".join(akshara + rng.choice(accents) for akshara in script.aksharas(word))
    return word


def number(rng: random.Random) -> str:
    digits = script.DIGITS if rng.random() < 0.65 else string.digits
    shape = rng.choice(
        ["n"] * 8
        + ["n.", "n.", "(n)", "n)", "n.n", "n,n", "n-n", "n/n/n", "n%", "₹n", "₹ n", "n:n", "[n]"]
        + ["n + n", "n × n", "n = n", "n°", f"n{script.DANDA}n", "n–n"]
    )
    return re.sub("n", lambda _: _digits(rng, digits, 4), shape)


def _digits(rng: random.Random, digits: str, most: int) -> str:
    return "".join(rng.choices(digits, k=rng.randint(1, most)))
