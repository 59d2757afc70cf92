from dataclasses import replace

import pytest

from digitize.page import Box, Char, Line, Page, Region, Word
from digitize.page.fields import fields_of


def page_of(*rows, role="list"):
    """Cells are parted by tabs. A word is as sure as it is short."""
    lines = []
    for row, text in enumerate(rows, 1):
        cells = [(n, word) for n, cell in enumerate(text.split("\t"), 1) for word in cell.split()]
        words = [
            Word(
                (Char(word, 1, Box(10 * x, row, 10 * x + 9, row + 1)),), 1 / len(word), row, column
            )
            for x, (column, word) in enumerate(cells)
        ]
        lines.append(Line(tuple(words)))
    return Page("", 1, "ok", tuple(lines), regions=(Region(1, role, Box(0, 0, 99, 99)),))


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("नाम :\tराम लाल\tआयु\t४२", [("नाम", "राम लाल"), ("आयु", "४२")]),
        ("राशि\t_\tरुपये", [("राशि", "")]),
        ("लिंग:\t☐ पुरुष ☑ महिला", [("लिंग", "महिला")]),
        ("भाषा\tहिंदी ☑ मराठी ☐ नेपाली भाषा ☑", [("भाषा", "हिंदी, नेपाली भाषा")]),
        ("लिंग\t☐ पुरुष ☐ महिला", [("लिंग", "")]),
        ("\t☑ सहमत हूँ ☐ प्रति भेजें", [("सहमत हूँ", "☑"), ("प्रति भेजें", "☐")]),
        ("सहमत\t☐", [("सहमत", "☐")]),
        ("\t१२३", [("", "१२३")]),
        ("पता", [("पता", "")]),
        ("नाम\t\tआयु\t४२", [("नाम", ""), ("आयु", "४२")]),
        ("२. पता\tपुणे", [("पता", "पुणे")]),
        ("S. No.\t४२", [("S. No", "४२")]),
    ],
)
def test_labels_and_values(row, expected):
    assert [field[:2] for field in fields_of(page_of(row))] == expected


@pytest.mark.parametrize(("language", "label"), [("sa", "विषयः"), ("hi", "विषय")])
def test_only_a_sanskrit_label_keeps_its_visarga(language, label):
    (field,) = fields_of(replace(page_of("विषयः\tगणित"), language=language))
    assert field.label == label


def test_a_field_has_its_boxes_and_its_least_confidence():
    (field,) = fields_of(page_of("पूरा नाम\tab cdef"))
    assert field[2:] == (0.25, Box(0, 1, 19, 2), Box(20, 1, 39, 2), 1, 1)


def test_a_table_has_no_fields():
    assert fields_of(page_of("नाम\tराम", role="table")) == []
