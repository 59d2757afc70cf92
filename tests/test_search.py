import random
import unicodedata

import pytest
from helpers import cli
from rapidfuzz.distance import Levenshtein
from stored import store

from digitize.errors import DigitizeError
from digitize.store.search import search

TEXT = """ज़िन्दगी फूल दुसऱ्या पुस्त-
कालय दुःख
India (a+b) Pāṇini Müller Kṛṣṇa "so"
अ॒ग्निमी॑ळे पु॒रोहि॑तं य॒ज्ञस्य᳚ गण॒पति\ua8f3 हवामहे
H₂O km² of note¹² here
धर्म^१क्षेत्रे राम^क गया 29^t^h May"""


def marked(out, word, **options):
    return [(hit.source, hit.parts[1::2]) for hit in search(out, word, **options)]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    out = tmp_path_factory.mktemp("archive")
    store(out, "a", TEXT)
    store(out, "b", "कुछ और")
    return out


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("ज़िन्दगी", "ज़िन्दगी"),
        ("जिन्दगी", "ज़िन्दगी"),
        ("\u095bिन्\u200dदगी", "ज़िन्दगी"),
        ("फ़ूल", "फूल"),
        (unicodedata.normalize("NFD", "दुसऱ्या"), "दुसऱ्या"),
        ("दुसर्\u200dया", "दुसऱ्या"),
        ("पुस्तकालय", "पुस्त- कालय"),
        ("दु:ख", "दुःख"),
        ("INDIA (a+b)", "India (a+b)"),
        ("न्दग", "न्दगी"),
        ("फू", "फू"),
        ("+", "+"),
        ('"so"', '"so"'),
        ("Panini", "Pāṇini"),
        (unicodedata.normalize("NFD", "PĀṆINI"), "Pāṇini"),
        ("muller krsna", "Müller Kṛṣṇa"),
        ("अग्निमीळे पुरोहितं", "अ॒ग्निमी॑ळे पु॒रोहि॑तं"),
        ("पुरो॑हितं", "पु॒रोहि॑तं"),
        ("यज्ञस्य गणपतिं हवामहे", "य॒ज्ञस्य᳚ गण॒पति\ua8f3 हवामहे"),
        ("h2o", "H₂O"),
        ("km²", "km²"),
        ("km of note here", "km² of note¹² here"),
        ("धर्मक्षेत्रे", "धर्म१क्षेत्रे"),
        ("राम गया", "रामक गया"),
        ("29th May", "29th May"),
        ("29 May", "29th May"),
    ],
)
def test_a_word_is_found_however_it_was_typed(archive, typed, found):
    assert marked(archive, typed) == [("a", [found])]


@pytest.mark.parametrize("typed", ["note12", "फल", "कालयदुःख", "पुस्त कालय", "क़़ज"])
def test_other_words_are_not(archive, typed):
    assert marked(archive, typed) == []


@pytest.mark.parametrize("typed", ["", " ", "॑", "क" * 501])
def test_what_cannot_be_sought_is_refused(archive, typed):
    with pytest.raises(DigitizeError, match="from 1 to 500"):
        marked(archive, typed)


def test_fuzzy_search_allows_for_misreadings(out):
    for n, word in enumerate(["विद्यालय", "बिद्यालय", "विद्यलय", "विद्याालय", "कार्यक्रम"]):
        store(out, str(n), f"यह {word} है")
    assert [hit.source for hit in search(out, "विद्यालय")] == ["0"]
    assert [hit.source for hit in search(out, "विद्यालय", fuzzy=True)] == ["0", "1", "2", "3"]
    assert cli("search", out, "विद्यालय").stdout == "0\t1\tयह «विद्यालय» है\n"


def test_a_long_word_is_found_with_any_two_errors_and_across_breaks(out):
    rng, word, texts = random.Random(0), "कखगघचछजझटठडढतथदधपफ", []
    for _ in range(150):
        letters = list(word)
        for _ in range(2):
            place = rng.randrange(len(letters))
            letters[place : place + rng.randint(0, 1)] = "य" * rng.randint(0, 1)
        for ignored in rng.choices(["-\n", "\u0951"], k=rng.randint(0, 4)):
            place = rng.randrange(len(letters) - 1)
            letters[place] = letters[place][0] + ignored
        texts.append(f"रल {''.join(letters)} वस")
    store(out, "a", *texts, word.replace("ग", "य").replace("ट", "य").replace("द", "य"))
    assert {hit.page for hit in search(out, word, fuzzy=True)} == set(range(1, 151))


def test_the_index_misses_nothing_that_a_scan_would_find(out):
    rng = random.Random(0)
    texts = ["".join(rng.choices("कखगम", k=rng.randint(1, 14))) for _ in range(40)]
    store(out, "a", *texts)
    for _ in range(40):
        word, fuzzy = "".join(rng.choices("कखगम", k=rng.randint(1, 9))), rng.random() < 0.5
        allowed = fuzzy * ((len(word) >= 3) + (len(word) >= 8))
        expected = [
            number
            for number, text in enumerate(texts, 1)
            if any(
                Levenshtein.distance(word, text[start:end]) <= allowed
                for end in range(len(text) + 1)
                for start in range(end)
            )
        ]
        assert [hit.page for hit in search(out, word, fuzzy)] == expected, (word, fuzzy)
