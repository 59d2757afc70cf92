"""Tables, and what only looks like one, on pages that need no weights."""

import pytest
from typeset import PITCH, Forme

XS = (60, 240, 640, 800)


def set_table(page, heights, padding, top=100):
    """Rows of a name, a text of so many lines, and an amount. Gives its text and its rules' ys."""
    rows, ys = [], [top]
    for number, height in enumerate(heights):
        y = ys[-1] + 9 + padding / 2
        name = page.put(XS[0] + 12, y, page.words(2))
        if number == 2:
            name += " " + page.put(XS[0] + 12, y + PITCH, page.words(1))
        if number:
            text = page.paragraph(XS[1] + 12, XS[2] - 30, y, height, indent=0)
        else:
            text = page.put(XS[1] + 12, y, "विवरण")
        rows.append(
            "\t".join([name, text, page.put(XS[2] + 12, y, f"{number}5,000" if number else "राशि")])
        )
        ys.append(ys[-1] + height * PITCH + padding)
    return "\n".join(rows), ys


@pytest.mark.parametrize("heights", [(1, 2, 3, 1, 2), (1, 7, 12, 9)])
@pytest.mark.parametrize("rules", ["grid", "level", "head", "spaced", "none"])
def test_a_cell_that_wraps_stays_one_cell(rules, heights):
    page = Forme()
    table, ys = set_table(page, heights, 0 if rules == "none" else 14)
    if rules == "grid":
        page.grid(XS, ys)
    for y in {"level": ys, "head": [*ys[:2], ys[-1]]}.get(rules, ()):
        page.rule(XS[0], y, XS[-1], y)
    after = page.paragraph(60, 800, ys[-1] + 40, 4)
    assert page.regions() == [("table", table), ("paragraph", after)]


def test_a_ruled_table_of_one_long_row():
    page = Forme()
    table, ys = set_table(page, (1, 15), 14)
    page.grid(XS, ys)
    assert page.regions() == [("table", table)]


@pytest.mark.parametrize("ruled", [False, True])
def test_rows_with_empty_cells_stay_rows(ruled):
    page = Forme()
    rows = [
        ("गाँव", "फसल", "उपज"),
        ("रामपुर", "गेहूँ", "412"),
        ("सोनगढ़", "", "275"),
        ("देवली", "धान", ""),
        ("बड़ागाँव", "चना", "536"),
        ("खेड़ा", "जौ", "98"),
    ]
    for number, cells in enumerate(rows):
        for x, cell in zip(XS, cells, strict=False):
            if cell:
                page.put(x + 12, 110 + 34 * number, cell)
    if ruled:  # As a ledger is: under its headings only.
        page.grid(XS, (98, 132, 320))
    assert page.regions() == [("table", "\n".join("\t".join(row).rstrip() for row in rows))]


def test_a_merged_heading_takes_its_first_column():
    page = Forme()
    page.grid((60, 600), (100, 140, 180, 220))
    page.rule(240, 100, 240, 220)
    page.rule(420, 140, 420, 220)
    page.put(80, 115, "गाँव"), page.centre(420, 115, "कुल जनसंख्या")
    for y, cells in ((155, ("नाम", "पुरुष", "महिला")), (195, ("देवली", "264", "250"))):
        for x, cell in zip((80, 260, 440), cells, strict=True):
            page.put(x, y, cell)
    assert page.regions() == [("table", "गाँव\tकुल जनसंख्या\nनाम\tपुरुष\tमहिला\nदेवली\t264\t250")]


def test_framed_columns_are_no_table():
    page = Forme()
    page.grid((50, 850), (60, 110, 900))
    page.rule(450, 110, 450, 900)
    title = page.centre(450, 75, page.words(3), 1.6)
    texts = [page.paragraph(left, left + 370, 130, 28) for left in (65, 465)]
    assert [text for _, text in page.regions()] == [title, *texts]


@pytest.mark.parametrize("apart", [False, True])
def test_an_index_in_two_columns_is_read_down(apart):
    page, entries = Forme(), []
    for left in (80, 480):
        for number in range(14):
            word, pages = f"{page.words(1)}कथा", f"{number + 3}, {number * 7 + 20}"
            if apart:
                page.put(left, 100 + PITCH * number, word)
                page.put(left + 240, 100 + PITCH * number, pages)
            else:
                page.put(left, 100 + PITCH * number, f"{word} {pages}")
            entries.append(f"{word} {pages}")
    assert page.regions() == [("list", entry) for entry in entries]


def test_a_list_of_contents_keeps_its_numbers_and_wrapped_titles():
    page, entries, y = Forme(), [], 100
    for number in range(1, 9):
        parts = [page.put(80, y, f"{number}.")]
        if number == 4:
            parts.append(page.put(130, y, page.words(9) + "-"))
            y += PITCH
        parts += [
            page.put(130 + 25 * (number == 4), y, page.words(3)),
            page.put(760, y, f"{number * 13}"),
        ]
        entries.append(" ".join(parts))
        y += PITCH
    assert page.regions() == [("list", entry) for entry in entries]


PADAS = ["ग्रन्थालये वसन्त्येते", "पठन्ति च दिने दिने", "आचार्यस्य मुखाच्छात्राः", "शृण्वन्ति गणितं मुदा"]


def test_the_halves_of_verses_are_read_across():
    page, stanzas = Forme(), []
    for number in range(5):
        y, ends = 100 + 2 * PITCH * number, ["", " ।", "", f" ॥ {number + 1} ॥"]
        parts = [
            page.put(200 + 220 * (n % 2), y + PITCH * (n // 2), PADAS[n] + ends[n])
            for n in range(4)
        ]
        stanzas.append(" ".join(parts))
    assert page.regions() == [("verse", stanza) for stanza in stanzas]


def test_two_columns_of_verses_are_read_down():
    page, stanzas = Forme(), []
    for number in range(10):
        x, y = 100 + 380 * (number // 5), 100 + 2 * PITCH * (number % 5)
        first = page.put(x, y, " ".join(PADAS[:2]) + " ।")
        stanzas.append(first + " " + page.put(x, y + PITCH, f"{' '.join(PADAS[2:])} ॥ {number} ॥"))
    assert page.regions() == [("verse", stanza) for stanza in stanzas]


@pytest.mark.parametrize("marks", ["1234", "कखगघ", "अबसद"])
def test_options_are_read_across(marks):
    page, lines = Forme(), []
    for number in range(4):
        y = 100 + 100 * number
        lines.append(
            page.put(60, y, f"{number + 1}.") + " " + page.put(110, y, page.words(5) + "?")
        )
        for half in (0, 1):
            parts = [
                page.put(x + step, y + PITCH * (half + 1), text)
                for x, mark in zip((110, 480), marks[2 * half :], strict=False)
                for step, text in ((0, f"({mark})"), (55, page.words(2)))
            ]
            lines.append(" ".join(parts))
    assert page.regions() == [("list", line) for line in lines]
