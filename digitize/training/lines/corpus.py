"""Lines to render: running text in five languages, and what it has too little of."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from digitize import script
from digitize.ocr.recognize.alphabet import RAISED, SYMBOLS, can_spell
from digitize.training import invented
from digitize.training.texts import LANGUAGES, SCHOLARLY, running_text

LANGUAGE_SHARES = {"hin": 0.25, "mar": 0.21, "san": 0.24, "nep": 0.11, "eng": 0.19}
LONGEST_LINE = 64
#: The vocabulary is taken from this many characters of each language, and the word lists.
VOCABULARY_TEXT = 2_500_000
#: Letters that unfamiliar type makes alike.
LOOK_ALIKES = (
    "स्व", "ख", "रव", "घ", "ध", "भ", "म", "ब", "व", "थ", "य", "प", "ष", "ङ", "ड", "ढ", "ट", "ठ",
    "द्ध", "द्व", "द्य", "द्भ", "ह्म", "ह्य", "श्व", "श्च", "क्त", "त्त", "ँ", "़", "ृ", "ू", "ै", "ौ",
    "र्.्?.?[ाेोीि]?ं", "र्.[ीेोि]", "[ैौी]ं", "ऋ", "ॠ", "ॄ",
)  # fmt: skip
_BRACKETS = ("()", "()", "[]", "‘’", "‘’", "“”", "''", '""', "{}", "<>")
_ENDINGS = [*",,,..;:!?--–—", script.DANDA, script.DOUBLE_DANDA, script.ABBREVIATION, ":-", "..."]
_EUROPEAN = {"a": "âáàä", "e": "éèêë", "i": "îíï", "o": "ôöó", "u": "üûù", "c": "ç", "n": "ñ"}

#: As the nineteenth century marked them.
_OLD_LONG_VOWELS = ("áíú", "áíú", "âîû")


class Corpus:
    def __init__(self, folder: Path, held_out: bool = False) -> None:
        self.texts = {
            name: running_text(folder, name, held_out) for name in (*LANGUAGES, *SCHOLARLY)
        }
        self.english = self.texts["eng"].split()
        lists = [path.read_text("utf-8") for path in folder.glob("*.words") if not held_out]
        lists += [self.texts[name][:VOCABULARY_TEXT] for name in LANGUAGES if name != "eng"]
        vocabulary = sorted({word for text in lists for word in text.split()})
        short = [word for word in vocabulary if len(word) < 16]
        self._redrawn = _words_with(script.REDRAWN, short)
        self._look_alikes = _words_with(LOOK_ALIKES, short)
        by_akshara = defaultdict(list)
        for word in vocabulary:
            for akshara in script.aksharas(word):
                by_akshara[akshara].append(word)
        # Choosing an akshara first, and then a word with it, evens out the rare conjuncts.
        self._by_akshara = [words for words in by_akshara.values() if len(words) > 1]
        self._akshara_weights = list(accumulate(len(words) ** 0.3 for words in self._by_akshara))
        self._kinds = {
            self._prose: 52, self._rare: 15, self._alike: 7, self._nonsense: 7, self._numbers: 7,
            self._codes: 5, self._labels: 3, self._vedic: 6, self._romanised: 4.5,
            self._foreign: 3, self._signs: 2, self._particles: 3,
        }  # fmt: skip

    def line(self, rng: random.Random, old: bool = False) -> list[str]:
        """A few words that the network could give. With `old`, one has a letter since redrawn."""
        while True:
            words = rng.choices(list(self._kinds), list(self._kinds.values()))[0](rng)
            if old:
                words[rng.randrange(len(words))] = rng.choice(rng.choice(self._redrawn))
            text = script.tidy(" ".join(self._punctuated(rng, words)))
            if 0 < len(text) < LONGEST_LINE and can_spell(text):
                return text.split()

    def passage(self, rng: random.Random, language: str, length: int) -> list[str]:
        """Consecutive words, of at least this many characters."""
        text, reach = self.texts[language], 2 * length + 2 * LONGEST_LINE
        start = rng.randrange(len(text) - reach)
        words = text[start : start + reach].split()[1:-1] or [script.DANDA]
        return words[: 1 + sum(total < length for total in accumulate(map(len, words)))]

    def _prose(self, rng: random.Random) -> list[str]:
        language = rng.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))[0]
        words, kind = self.passage(rng, language, rng.randint(3, 40)), rng.random()
        if language == "eng" and kind < 0.25:
            return list(map(rng.choice((str.upper, str.upper, str.title)), words))
        if language == "eng" and kind < 0.3:
            return ["".join(rng.choices(string.ascii_letters + "./@", k=6)) for _ in words]
        if kind > 0.92:  # A word broken at the end of a line.
            parts = script.aksharas(words[-1])
            words[-1] = "".join(parts[: rng.randint(1, max(1, len(parts)))]) + "-"
        return words

    def _rare(self, rng: random.Random) -> list[str]:
        pools = rng.choices(
            self._by_akshara, cum_weights=self._akshara_weights, k=rng.randint(1, 3)
        )
        return [rng.choice(pool) for pool in pools]

    def _alike(self, rng: random.Random) -> list[str]:
        return [rng.choice(pool) for pool in rng.choices(self._look_alikes, k=rng.randint(1, 4))]

    def _particles(self, rng: random.Random) -> list[str]:
        """Words of one akshara, which only their spaces keep from being one word."""
        language = rng.choice(("hin", "mar", "san", "nep"))
        short = [w for w in self.passage(rng, language, 400) if len(script.aksharas(w)) == 1]
        return rng.choices(short + rng.choices(script.PRIMER, k=3), k=rng.randint(3, 9))

    def _nonsense(self, rng: random.Random) -> list[str]:
        return [invented.nonsense(rng) for _ in range(rng.randint(1, 3))]

    def _numbers(self, rng: random.Random) -> list[str]:
        """With sums, and the lone signs and digits of tables."""
        lone = ("+-=×÷±*/", script.DIGITS, script.DIGITS + string.digits)
        return [
            invented.number(rng) if rng.random() < 0.65 else rng.choice(rng.choice(lone))
            for _ in range(rng.randint(1, 4))
        ]

    def _signs(self, rng: random.Random) -> list[str]:
        """A row of one sign, as between two scenes or in place of something withheld."""
        sign, count = rng.choice("****××+=~#•★"), rng.randint(2, 8)
        row = rng.choice(([sign] * count, [sign * count]))
        return self.passage(rng, rng.choice(("hin", "eng")), 4) * (rng.random() < 0.4) + row

    def _codes(self, rng: random.Random) -> list[str]:
        before = self.passage(rng, rng.choice(("hin", "eng", "mar")), 4)[: rng.randint(0, 2)]
        return [*before, invented.code(rng, self.english)]

    def _labels(self, rng: random.Random) -> list[str]:
        """A form's label and its colon, at times beside a word with a true visarga."""
        words = self.passage(rng, rng.choice(("hin", "hin", "mar", "nep")), rng.randint(6, 24))
        words[rng.randrange(len(words))] += rng.choice((":", ":", ":", ":", " :", ":-"))
        sanskrit = self.passage(rng, "san", 30)
        return words + [word for word in sanskrit if script.VISARGA in word][: rng.randint(0, 1)]

    def _vedic(self, rng: random.Random) -> list[str]:
        words = self.passage(rng, "vedic", rng.randint(8, 40))
        if rng.random() < 0.4:  # The text lacks these two marks of the Taittiriya school.
            at = rng.randrange(len(words))
            words[at] = words[at].replace(script.SVARITA, script.DOUBLE_SVARITA, 1)
            words[at] = words[at].replace(
                script.NASALS[0], script.VEDIC_ANUSVARA, rng.randint(0, 1)
            )
        return words

    def _romanised(self, rng: random.Random) -> list[str]:
        if rng.random() < 0.15:  # As French and German look.
            text = " ".join(self.passage(rng, "eng", rng.randint(5, 30)))
            letters = (rng.choice(_EUROPEAN.get(c, c)) if rng.random() < 0.2 else c for c in text)
            return "".join(letters).split()
        tries = (self.passage(rng, "iast", rng.randint(5, 30)) for _ in range(3))
        words = max(tries, key=lambda words: sum(not word.isascii() for word in words))
        if rng.random() < 0.35:
            marks = str.maketrans("āīū", rng.choice(_OLD_LONG_VOWELS))
            words = [word.translate(marks) for word in words]
        words = [rng.choices((word, word.title(), word.upper()), (6, 1, 1))[0] for word in words]
        return self.passage(rng, "san", 2) * (rng.random() < 0.25) + words

    def _foreign(self, rng: random.Random) -> list[str]:
        # Bengali, Gurmukhi and Gujarati are the likeliest to pass for Devanagari.
        block = rng.choice([invented.ARABIC, *invented.INDIC_BLOCKS, *invented.INDIC_BLOCKS[:3]])
        words = [invented.foreign_word(rng, block) for _ in range(rng.randint(1, 4))]
        return words + self.passage(rng, "hin", 5) * (rng.random() < 0.3)

    def _punctuated(self, rng: random.Random, words: list[str]) -> list[str]:
        at, extra = rng.randrange(len(words)), rng.random()
        if extra < 0.07:
            words.insert(at, invented.number(rng))
        elif extra < 0.11:
            words[at:at] = self.passage(rng, "eng", 4)
        elif extra < 0.17:
            gap, pair = rng.choice(("", "", " ")), rng.choice(_BRACKETS)
            words[at] = pair[0] + gap + words[at] + gap + pair[1]
        elif extra < 0.27:
            words[at] += rng.choice(("", "", " ")) + rng.choice(_ENDINGS)
        elif extra < 0.295:
            words.insert(at, rng.choice(script.PUNCTUATION + script.OM * 3))
        elif extra < 0.33:
            danda = rng.choice((script.DANDA, script.DOUBLE_DANDA))
            ending = [danda, invented.some_digits(rng, script.DIGITS, 4), danda]
            words += ending[: rng.randint(1, 3)]
        elif extra < 0.35:  # The mark of an item in a list.
            tag = rng.choice([*script.PRIMER[:18], *string.ascii_lowercase[:9], "ii", "iv"])
            words.insert(0, rng.choice(("({})", "({})", "{})", "{}.", "•")).format(tag))
        elif extra < 0.36:
            words[at + 1 :] = "." * rng.randint(3, 12), invented.number(rng)
        elif extra < 0.395:  # A word or two, amid English.
            before, after = (self.passage(rng, "eng", rng.randint(4, 14)) for _ in range(2))
            words = [*before, *words[:2], *after]
        elif extra < 0.44:  # A footnote's mark.
            marks = rng.choices((script.DIGITS, string.digits, "abcn*†"), (4, 5, 1))[0]
            mark = _raised("".join(rng.choices(marks, k=rng.choice((1, 1, 2)))))
            words[at] = mark + words[at] if rng.random() < 0.2 else words[at] + mark
        elif extra < 0.447:
            ordinal = _raised(rng.choice(("th", "th", "st", "nd", "rd")))
            words = [f"{rng.randint(1, 31)}{ordinal}", *self.passage(rng, "eng", 8)]
        elif extra < 0.47:
            words.insert(at, invented.formula(rng))
        elif extra < 0.52:
            words.insert(
                at, rng.choice(("", "", invented.number(rng))) + rng.choice(SYMBOLS + "°÷")
            )
        return words


def _words_with(patterns: Iterable[str], words: list[str]) -> list[list[str]]:
    """For each pattern that any word has, those words."""
    found = ([*filter(re.compile(pattern).search, words)] for pattern in patterns)
    return [some for some in found if some]


def _raised(text: str) -> str:
    return "".join(RAISED + character for character in text)
