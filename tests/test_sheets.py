"""Tables and forms in spreadsheets, as another program reads them."""

import openpyxl
import pytest
from books import FAILED, store

from digitize.export.exports import export_collection, export_document


def sheets_of(path):
    return {
        sheet.title: [list(row) for row in sheet.iter_rows(values_only=True)]
        for sheet in openpyxl.load_workbook(path)
    }


def exported(folder, *pages, **named):
    export_document(results := store(folder, *pages, **named), ["xlsx"])
    return results.whole("xlsx")


def test_each_table_has_a_sheet_that_names_its_page(tmp_path):
    pages = ["table: क\tख", "table: ग\tघ"], FAILED, ["table: च\tछ\nज\t"], ["table+: च\tछ\n\tझ"]
    assert sheets_of(exported(tmp_path, *pages)) == {
        "Page 1": [["क", "ख"]],
        "Page 1 (2)": [["ग", "घ"]],
        "Pages 3-4": [["च", "छ"], ["ज", None], [None, "झ"]],
        "Not read": [["page", "not read"], [2, "the page is damaged"]],
    }


def test_a_document_without_tables_says_so(tmp_path):
    assert list(sheets_of(exported(tmp_path, ["paragraph: शब्द"]))) == ["No tables"]


@pytest.mark.parametrize(
    "column",
    [
        ["=1+1", "+SUM(A1)", "@a", "{=A1}", "http://localhost/", "<r><t>x</t></r>", "_x0041_"],
        ["12", "007"],
        ["9876543210", "5"],
        ["3.1", "3.10"],
        ["१२", "1,25,000", "12"],
        ["Pāṇini", "अ॒ग्निमी॑ळे", "\ufffd", "km²"],
    ],
)
def test_what_is_not_plainly_an_amount_stays_text(tmp_path, column):
    path = exported(tmp_path, ["table: " + "\n".join(f"{text}\tक" for text in ["नाम", *column])])
    cells = openpyxl.load_workbook(path, rich_text=True).active["A"][1:]
    assert [(str(cell.value), cell.data_type) for cell in cells] == [(t, "s") for t in column]


def test_amounts_are_numbers_that_show_as_printed_and_doubt_is_tinted(tmp_path):
    sheet = openpyxl.load_workbook(exported(tmp_path, ["table: 1\t12.50\n-\t\n20⁇\t-0.75"])).active
    assert list(sheet.values) == [(1, 12.5), ("-", None), (20, -0.75)]
    assert sheet["B1"].number_format == "0.00"
    assert [bool(cell.fill.patternType) for cell in sheet["A"]] == [False, False, True]


def test_a_form_pairs_each_label_with_its_value_and_confidence(tmp_path):
    path = exported(tmp_path, ["list: नाम :\tराम⁇ लाल\tखाता\t0042"], ["list: आयु\t_"])
    assert sheets_of(path) == {
        "Fields": [
            ["page", "label", "value", "confidence"],
            [1, "नाम", "राम लाल", 0.5],
            [1, "खाता", "0042", 0.99],
            [2, "आयु", None, 0.99],
        ]
    }


def test_copies_of_a_form_become_one_table(tmp_path):
    copies = {
        "a": "पिता का नांम\tराम\nमाता का नाम\tसीता\nपता\tकाशी\nपता\tगया\nखाता\t001",
        "b": "पिता का नाम\tमोहन\nमाता का नाम\tराधा\nपता\tपुणे\nपता\tठाणे\nखाता\t002⁇",
        "c": "माता का नाम\tगीता\nपता\tधार\nपता\tऊना\nखाता\t=3\nटीप\tनया",
        "d": "पिता का नाम\tहरि\nमाता का नाम\tरमा\nपता\tकोटा\nपता\t_\nखाता\t004",
        "other": "विषय\tगणित",
    }
    for name, fields in copies.items():
        exported(tmp_path, [f"list: {fields}"], source=f"jan/{name}.tif")
    exported(tmp_path, FAILED, source="jan/torn.tif")
    exported(tmp_path, [f"list: {copies['a']}"], source="feb/a.tif")
    export_collection(out := tmp_path / "out")
    table = out / "xlsx/jan/_forms.xlsx"
    assert list(out.rglob("_forms.xlsx")) == [table]
    sheets = sheets_of(table)
    assert [row[:8] for row in sheets["Form 1"]] == [
        ["source", "page", "पिता का नाम", "माता का नाम", "पता", "पता (2)", "खाता", "टीप"],
        ["jan/a.tif", 1, "राम", "सीता", "काशी", "गया", "001", None],
        ["jan/b.tif", 1, "मोहन", "राधा", "पुणे", "ठाणे", "002", None],
        ["jan/c.tif", 1, None, "गीता", "धार", "ऊना", "=3", "नया"],
        ["jan/d.tif", 1, "हरि", "रमा", "कोटा", None, "004", None],
    ]
    assert [row[12] for row in sheets["Form 1"][:3]] == ["खाता: confidence", 0.99, 0.5]
    assert [row[0] for row in sheets["Left out"][1:]] == ["jan/torn.tif", "jan/other.tif"]

    written = table.stat().st_mtime_ns
    export_collection(out)
    assert table.stat().st_mtime_ns == written
    exported(tmp_path, [f"list: {copies['a'].replace('001', '009')}"], source="jan/a.tif")
    (out / "words/jan/b.tif/0001.parquet").write_bytes(b"PAR1")
    export_collection(out)
    sheets = sheets_of(table)
    assert sheets["Form 1"][1][6] == "009"
    assert "damaged" in sheets["Left out"][1][2]
