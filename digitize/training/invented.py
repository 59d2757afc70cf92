"""Made-up text of the kinds that running text has too little of."""

import random
import re
import string
import unicodedata

from digitize import script

#: In a shape, 9 is a digit, A a capital, and w an English word.
_CODES = (
    "w.w@w.in", "w_w99@w.com", "w_w9@w.org", "www.w.gov.in", "https://w.org/w?w=99",
    "http://www.w.in/w?w=9&w=w", "AAAAA9999A", "AAA9999999", "AA-99-AA-9999", "+99-9999999999",
    "9999 9999 9999", "99.99.9999", "99/99/9999", "99-99-9999", "9,99,999.99", "₹99,999/-",
    "₹ 9,999.99", "Rs.9,999", "99:99", "9.99%", "A-99/999", "(999)999-9999", "99(9)(w)",
    "No.9/99/9999-AA", "999999999999", "9999-99", "9.9.9", "99°99'", "-9.999", "AAAA9999999",
    "A.A. 999(A)", "A.A.A.", "A.No.99(9)/9999-w.II", "9999", "9999,", "999-9", "99°",
)  # fmt: skip
#: Where the Unicode blocks of Arabic and of India's other scripts begin.
ARABIC, INDIC_BLOCKS = 0x600, range(0x980, 0xD80, 0x80)


def nonsense(rng: random.Random) -> str:
    """A word of syllables that no language model would expect."""
    word = ""
    for _ in range(rng.randint(1, 4)):
        kind = rng.random()
        if kind < 0.15:
            word += rng.choice(script.VOWELS[:-2] + "ऋॠ")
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
        accents = ["", script.SVARITA, script.ANUDATTA]
        word = "".join(akshara + rng.choice(accents) for akshara in script.aksharas(word))
    return word


def number(rng: random.Random) -> str:
    digits = script.DIGITS if rng.random() < 0.65 else string.digits
    shape = rng.choice(
        ["n"] * 8
        + ["n.", "n.", "(n)", "n)", "n.n", "n,n", "n-n", "n/n/n", "n%", "₹n", "₹ n", "n:n", "[n]"]
        + ["n + n", "n × n", "n = n", "n°", f"n{script.DANDA}n", "n–n"]
    )
    return re.sub("n", lambda _: some_digits(rng, digits, 4), shape)


def some_digits(rng: random.Random, digits: str, most: int) -> str:
    # Real numbers are often round, and a run of one digit is what CTC miscounts.
    likely = digits + digits[0] * 6 + rng.choice(digits) * 5 if rng.random() < 0.3 else digits
    return "".join(rng.choices(likely, k=rng.randint(1, most)))


def code(rng: random.Random, english: list[str]) -> str:
    """An address, a reference number, a date or an amount."""
    shape = rng.choice(_CODES)
    latin = re.search("[A-Za-z]", shape) or rng.random() < 0.6
    digits = string.digits if latin else script.DIGITS
    digits += (digits[0] * 6 + digits[1] * 3) * (rng.random() < 0.4)

    def fill(match: re.Match[str]) -> str:
        if match[0] == "w":
            return re.sub("[^a-z]", "", rng.choice(english).lower())[:7]
        return rng.choice({"9": digits, "A": string.ascii_uppercase}.get(match[0], [match[0]]))

    return re.sub("www|[9Aw]", fill, shape)


def formula(rng: random.Random) -> str:
    """A unit with an exponent, or a chemical formula."""
    if rng.random() < 0.45:
        base = rng.choice(("m", "km", "cm", "x", "a", "10", "s", "r", "मी", "सेमी", "किमी"))
        return base + rng.choice("²²²³³⁴⁵⁶⁹")
    atoms = rng.choices(("H", "O", "C", "N", "S", "CO", "SO", "Cl", "Na", "Fe", "x", "a"), k=3)
    return "".join(atom + rng.choice(["", *"₂₂₂₃₃₄₁₆₅₀"]) for atom in atoms[: rng.randint(1, 3)])


def foreign_word(rng: random.Random, block: int) -> str:
    def letters(first: int, last: int) -> list[str]:
        return [c for c in map(chr, range(block + first, block + last)) if unicodedata.name(c, "")]

    if block == ARABIC:
        return "".join(rng.choices(letters(0x27, 0x3B) + letters(0x41, 0x4B), k=rng.randint(2, 6)))
    consonants, matras = letters(0x15, 0x3A), letters(0x3E, 0x49) + [""] * 6
    return "".join(rng.choice(consonants) + rng.choice(matras) for _ in range(rng.randint(2, 5)))
