import random
import unicodedata

import pytest
from specimens.canvas import DEVANAGARI

from digitize import script
from digitize.training.invented import nonsense


@pytest.mark.parametrize(
    ("logical", "visual"),
    [
        ("कि", "िक"),
        ("स्थिति", "िस्थित"),
        ("धर्म", "धम" + script.REPH),
        ("कीर्ति", "कीित" + script.REPH),
        ("वर्षों", "वषो" + script.REPH + "ं"),
        ("निर्ऋति", "िनऋ" + script.REPH + "ित"),
        ("और", "अौर"),
        ("दुसऱ्या", "दुसऱ्या"),
        ("ज़िद", "िज़द"),
    ],
)
def test_the_two_orders(logical, visual):
    assert script.to_visual(logical) == visual
    assert script.to_logical(visual) == logical


def test_any_labels_give_well_formed_nfc():
    rng = random.Random(0)
    likely = script.DRAWN[:90] + (script.VIRAMA + script.NUKTA + script.REPH + script.SHORT_I) * 8
    for _ in range(20_000):
        text = script.to_logical("".join(rng.choices(likely, k=rng.randint(1, 8))))
        assert script.is_well_formed(text), ascii(text)
        assert unicodedata.is_normalized("NFC", text)
        assert script.REPH not in text


def test_well_formed_words_survive_the_visual_order():
    rng = random.Random(1)
    for word in DEVANAGARI + [script.tidy(nonsense(rng)) for _ in range(3000)]:
        assert not script.is_well_formed(word) or script.to_logical(script.to_visual(word)) == word


def test_zones_assemble_into_the_word_they_came_from():
    for word in DEVANAGARI:
        zones = [unit for akshara in script.aksharas(word) for unit in script.to_zones(akshara)]
        assert script.to_logical("".join(map(script.from_zones, zones))) == word


def test_the_alphabet_covers_the_four_languages():
    for text in ["क़ख़ग़ज़ड़ढ़फ़", "ऱ्हास", "ॲप ऑफ ऍ बॅट", "सोऽहम् ॐ । ॥ डॉ॰", "ऋ ॠ ऌ ॡ पितॄन् कॢप्त", "₹५० 50%"]:
        assert script.is_readable(script.tidy(text)), text


def test_aksharas():
    assert script.aksharas("स्त्रियों को 12") == ["स्त्रि", "यों", " ", "को", " ", "1", "2"]
