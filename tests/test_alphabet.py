import random
import unicodedata

import pytest

from digitize import script
from digitize.ocr.recognize import alphabet
from digitize.ocr.recognize.alphabet import LABELS, RAISED
from digitize.training.evaluation import Score, judge_words


@pytest.mark.parametrize(
    "text",
    [
        "Pāṇini kṛṣṇa ŚĀSTRAṂ jñāna",
        "déjà Müller façade œuvre",
        "अ॒ग्निमी॑ळे नरा᳚ सꣳ",
        "250 m² CO₂ ग्रंथों¹²",
        "§ 14 © ½ ± † • ★",
    ],
)
def test_the_wider_alphabet_survives_its_labels(text):
    assert alphabet.can_spell(text)
    assert alphabet.to_text(alphabet.to_labels(text)) == text


def test_a_raised_character_is_marked_and_only_a_latin_digit_changes():
    found = alphabet.characters(f"9{RAISED}t{RAISED}२{RAISED}2")
    assert [(text, raised) for text, _, _, raised in found] == [
        ("9", 0),
        ("t", 1),
        ("२", 1),
        ("²", 1),
    ]


def test_a_word_in_another_script_is_one_replacement_character():
    assert alphabet.to_text(alphabet.to_labels("নিজের और")) == "\ufffd और"
    assert alphabet.to_text("\ufffd" * 3) == "\ufffd"


def test_any_labels_give_nfc_with_nothing_private():
    rng = random.Random(0)
    likely = LABELS[1:] + (RAISED + alphabet.LOWERED + alphabet.DIACRITICS + "aन ") * 6
    for _ in range(10_000):
        labels = "".join(rng.choices(likely, k=rng.randint(1, 8)))
        found = [alphabet.Character(*one) for one in alphabet.characters(labels)]
        text = "".join(character.text for character in found)
        assert unicodedata.is_normalized("NFC", text), ascii(labels)
        assert not {RAISED, alphabet.LOWERED, script.REPH} & set(text)
        assert all(0 <= c.start < c.end <= len(labels) for c in found)


def test_each_label_fits_a_byte_of_the_language_model():
    assert len(set(LABELS)) == len(LABELS) < 256


def test_a_strict_score_tells_a_colon_from_a_visarga():
    pairs = [("नाम: पुनः", "नामः पुन:")]
    strict = Score.of(pairs, strict=True)
    assert (Score.of(pairs).cer, strict.character_errors, strict.colon_errors) == (0, 2, 2)


def test_words_are_judged_by_their_letters_and_digits():
    assert judge_words(["यह", "वहुत", "।", "12,"], "यह बहुत। 12") == [True, False, None, True]
