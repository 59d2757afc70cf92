"""Paragraphs, roles and languages, on pages that need no weights."""

import pytest
from specimens import prose
from typeset import PITCH, Forme

from digitize.ocr.languages import languages_of


@pytest.mark.parametrize("pitch", [22, 27, 58])
@pytest.mark.parametrize(("indent", "blank"), [(25, 0), (0, 0.6), (-25, 0)])
def test_paragraphs_in_each_style(indent, blank, pitch):
    page, expected = Forme(), []
    page.y = 100
    for count in (4, 2, 6, 3):
        text = page.paragraph(60, 840, page.y + blank * pitch, count, 1, indent, pitch=pitch)
        expected.append(("paragraph", text))
    assert page.regions() == expected


def test_a_page_of_a_book():
    page = Forme()
    expected = [
        ("header", page.put(60, 50, "४२") + " " + page.centre(450, 50, page.words(2))),
        ("paragraph+", page.paragraph(60, 840, 110, 4, indent=0)),
        ("heading", page.centre(450, page.y + 20, page.words(3))),
        ("paragraph", page.paragraph(60, 840, page.y + 65, 5)),
        ("verse", page.put(250, page.y + 10, "ग्रन्थालये वसन्त्येते पठन्ति च दिने दिने ।") + " "
         + page.put(250, page.y + 10 + PITCH, "आचार्यस्य मुखाच्छात्राः शृण्वन्ति गणितं मुदा ॥")),
        ("paragraph", page.paragraph(60, 840, page.y + 20 + 2 * PITCH, 4)),
        ("heading", page.put(60, page.y + 20, page.words(2))),
        ("paragraph", page.paragraph(60, 840, page.y + 55, 3)),
        ("list", page.paragraph(90, 840, page.y, 2, indent=-35, mark="(क)")),
        ("list", page.paragraph(90, 840, page.y, 1, indent=-35, mark="(ख)")),
        ("list", page.paragraph(90, 840, page.y, 3, indent=-35, mark="(ग)")),
        ("footnote", page.paragraph(60, 840, 1050, 2, 0.8, mark="१.")),
        ("footnote", page.paragraph(60, 840, page.y, 1, 0.8, mark="२.")),
        ("footer", page.put(60, 1220, page.words(2), 0.7)),
    ]  # fmt: skip
    assert page.regions() == expected


def test_a_column_keeps_its_sentence_whole_over_its_own_footnote():
    page = Forme()
    first = page.paragraph(60, 440, 100, 25, closed=False)
    page.rule(60, 785, 200, 785)
    note = page.paragraph(60, 440, 800, 3, 0.8, mark="*")
    second = page.paragraph(460, 840, 100, 28, indent=0)
    assert page.regions() == [("paragraph", first), ("paragraph+", second), ("footnote", note)]


def test_short_sentences_are_not_verse():
    page = Forme()
    expected = [page.paragraph(60, 840, 100, 5)]
    expected += [page.put(85, page.y + PITCH * n, page.words(7) + "।") for n in range(5)]
    expected.append(page.paragraph(60, 840, page.y + 5 * PITCH, 5))
    assert page.regions() == [("paragraph", text) for text in expected]


def test_a_poem_with_no_stops_is_verse():
    page, stanzas = Forme(), []
    for top in (100, 240, 380):
        lines = [page.put(250, top + PITCH * n, page.words(c)) for n, c in enumerate((5, 4, 8, 4))]
        stanzas.append(" ".join(lines))
    assert page.regions() == [("verse", stanza) for stanza in stanzas]


@pytest.mark.parametrize("title", ["अध्याय ३", "१. नदी का किनारा"])
def test_a_title_at_the_top_is_no_running_head(title):
    page = Forme()
    page.centre(450, 60, title, 1.3)
    page.rule(60, 95, 840, 95)
    body = page.paragraph(60, 840, 130, 20)
    assert page.regions() == [("heading", title), ("paragraph", body)]


def test_a_signature_and_a_total_are_no_footers():
    page = Forme()
    page.paragraph(60, 840, 100, 30)
    page.put(700, 1150, "आपका मित्र")
    assert "footer" not in dict(page.regions())
    page = Forme()
    for number, amount in enumerate(("120", "345", "465")):
        page.put(400, 1100 + PITCH * number, amount)
    assert not {"header", "footer"} & set(dict(page.regions()))


def test_the_rules_of_ruled_paper_mean_nothing():
    page = Forme()
    texts = [
        page.paragraph(100, 840, 100 + 10 * PITCH * n, 10, mark="1" * (n > 2)) for n in range(4)
    ]
    page.rule(80, 20, 80, 1280)
    for y in range(90, 1250, PITCH):
        page.rule(20, y, 880, y)
    assert page.regions() == [("paragraph", text) for text in texts]


def test_each_paragraph_has_its_language():
    texts = [prose.HINDI, prose.MARATHI, prose.SANSKRIT, prose.NEPALI, prose.ENGLISH]
    assert languages_of(texts) == ("hi", ["hi", "mr", "sa", "ne", "en"])
    assert [languages_of([text.strip()[:45]])[0] for text in texts] == [
        "hi",
        "mr",
        "sa",
        "ne",
        "en",
    ]


def test_a_word_or_a_number_takes_the_language_of_its_page():
    assert languages_of(["ग्रन्थालय", prose.NEPALI, "१२"]) == ("ne", ["ne"] * 3)
    assert languages_of(["१२", ""]) == (None, [None, None])
    assert languages_of([]) == (None, [])


def test_regions_and_the_page_carry_languages():
    page = Forme()
    page.paragraph(60, 840, 100, 5)
    page.put(85, page.y, "The reading room opens at nine.")
    page.pictures.append((100, 400, 500, 700))
    read = page.page()
    assert (read.language, [region.language for region in read.regions]) == (
        "hi",
        ["hi", "en", None],
    )
