"""`digitize correct`, and corrections through runs."""

import json
import os
import shutil
import time

import pypdfium2
import pytest
from desks import planted, shelve
from helpers import EXAMPLES, cli, rows, run, save_pages

import digitize
from digitize.errors import DigitizeError
from digitize.proofread.importing import take_in
from digitize.store import following, staging
from digitize.store.edits import Edit, Place
from digitize.store.mending import mend, record, restore_roles
from digitize.store.results import Results


def entry(out, source, text, page=1, line=0):
    """A correction as the first release's report saved it."""
    results = Results(out, source)
    row = results.row(page)
    boxes = [word.box for word in results.page(row).lines[line].words]
    size = {"width": row.width, "height": row.height}
    return {"sha256": row.sha256, "page": page, **size, "boxes": boxes, "text": text}


def saved(path, *entries, ago=0):
    path.write_text(json.dumps({"format": 1, "corrections": entries}), "utf-8-sig")
    os.utime(path, (time.time() - ago,) * 2)
    return path


def text_of(out, source, page=1):
    """On which the text file, the row and the words must agree."""
    results = Results(out, source)
    row = results.row(page)
    assert results.text_path(page).read_text("utf-8") == row.text == results.page(row).text
    return row.text


@pytest.fixture
def book(scans, out, slips):
    save_pages(scans / "book.pdf", [image for image, _ in slips[:2]])
    run(scans, out)
    return "book.pdf"


def test_corrections_reach_everything_and_outlast_another_model(scans, out, tmp_path):
    shutil.copy(EXAMPLES / "notice.png", scans)
    run(scans, out, formats="pdf,txt,hocr,alto")
    cli("correct", out, saved(tmp_path / "c.json", entry(out, "notice.png", "नगर ग्रंथागार")))
    assert "CER 6" in cli("evaluate", out).stdout

    def check():
        assert text_of(out, "notice.png").startswith("नगर ग्रंथागार\n")
        for path in ("txt/notice.png.txt", "hocr/notice.png/0001.hocr", "alto/notice.png/0001.xml"):
            assert "ग्रंथागार" in (out / path).read_text("utf-8")
        page = pypdfium2.PdfDocument(out / "pdf/notice.png.pdf")[0]
        assert "ग्रंथागार" in page.get_textpage().get_text_bounded()
        found = cli("query", out, "select text from lines where corrected", "--csv")
        assert found.stdout == "text\nनगर ग्रंथागार\n"

    check()
    assert run(scans, out, recognizer="hog-mlp").ok == 1
    check()
    assert not (out / "replaced").exists()


def test_an_old_file_never_reverts_a_newer_one(out, book, tmp_path):
    first, second, unseen = (entry(out, book, text) for text in ("पहला", "दूसरा", "तीसरा"))
    old = saved(tmp_path / "old.json", first, ago=60)
    assert take_in(out, old).new == 1
    later = take_in(out, saved(tmp_path / "new.json", second))
    assert "conflict: «पहला»" in later.overruled[0] and not later.problems
    again = take_in(out, saved(old, first))
    assert (again.new, again.known, again.problems) == (0, 1, [])
    late = cli("correct", out, saved(tmp_path / "late.json", unseen, ago=30), status=1)
    assert "conflict: «दूसरा»" in late.stderr and "«तीसरा»" in late.stderr
    assert text_of(out, book) == "दूसरा\n"
    (journal,) = (out / "corrections").glob("*/0001.json")
    kept = json.loads(journal.read_bytes())["edits"]
    assert [edit["texts"] for edit in kept] == [["पहला"], ["दूसरा"], ["तीसरा"]]
    assert len({edit["when"] for edit in kept}) == 3
    onward = take_in(out, saved(tmp_path / "next.json", entry(out, book, "चौथा")))
    assert (onward.overruled, onward.problems, text_of(out, book)) == ([], [], "चौथा\n")


def test_corrections_follow_their_page_into_a_changed_file(scans, out, book, slips, tmp_path):
    take_in(out, saved(tmp_path / "c.json", entry(out, book, "सुधारा हुआ", page=2)))
    save_pages(scans / book, [slips[2][0], slips[0][0], slips[1][0]])
    run(scans, out)
    texts = [text_of(out, book, page) for page in (1, 2, 3)]
    assert ["सुधारा" in text for text in texts] == [False, False, True]
    take_in(out, saved(tmp_path / "c.json", entry(out, book, "फिर सुधारा", page=3)))
    save_pages(scans / book, [slips[1][0]])
    run(scans, out)
    assert text_of(out, book) == "फिर सुधारा\n"


def test_other_pages_are_not_hashed(out, book, slips, tmp_path, monkeypatch):
    take_in(out, saved(tmp_path / "c.json", entry(out, book, "सुधारा")))
    monkeypatch.setattr(following, "_hash", None)
    origin = Results(out, book).row(2)
    _, page = digitize.read(out.parent / "scans" / book)
    assert following.corrected(out, page, origin) is page


def test_a_run_mends_a_correct_that_was_killed(scans, out, book, tmp_path, monkeypatch):
    run(scans, out, formats="txt")
    file = saved(tmp_path / "c.json", entry(out, book, "सुधारा"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(staging, "stage", lambda *_: exit())
        take_in(out, file)
    assert text_of(out, book) != "सुधारा\n"
    run(scans, out)
    assert text_of(out, book) == "सुधारा\n"
    assert "सुधारा" in (out / "txt/book.pdf.txt").read_text("utf-8")
    assert not list((out / "corrections/pending").iterdir())


def test_a_bad_file_changes_nothing(out, book, tmp_path):
    good = entry(out, book, "x")
    faults = [
        {"sha256": "../../x"},
        {"boxes": [[0, 0, 9_000_000_000, 9]]},
        {"boxes": [[9, 9, 1, 1]]},
        {"boxes": []},
        {"width": 0},
        {"page": 1e99},
        {"text": 5},
        {"text": "x" * 5001},
    ]
    contents = [json.dumps({"format": 1, "corrections": [good, good | f]}) for f in faults]
    for content in ("not json", "[]", "[" * 100_000, '{"format": 2}', *contents):
        (tmp_path / "c.json").write_text(content)
        with pytest.raises(DigitizeError, match="not a file of corrections"):
            take_in(out, tmp_path / "c.json")
    assert not (out / "corrections").exists()


def test_what_the_first_release_stored_still_holds(scans, out, book, tmp_path):
    good = entry(out, book, "पुराना सुधार")
    (out / "corrections").mkdir()
    stored = out / "corrections" / f"{good['sha256']}.json"
    saved(stored, good | {"boxes": [[0, 0, 9_000_000_000, 9]]}, good, ago=60)
    before, other = stored.read_bytes(), entry(out, book, "नया", page=2)
    assert run(scans, out, force=True).ok == 2
    assert text_of(out, book) == "पुराना सुधार\n"
    outcome = take_in(out, saved(tmp_path / "c.json", good, other))
    assert (outcome.new, outcome.known, stored.read_bytes()) == (1, 1, before)


def test_one_folder_takes_in_anothers_corrections_even_before_its_run(scans, out, book, tmp_path):
    take_in(out, saved(tmp_path / "c.json", entry(out, book, "सुधारा")))
    other = tmp_path / "other"
    (other / "pages").mkdir(parents=True)
    assert "kept for when it is" in take_in(other, out / "corrections").problems[0]
    shutil.copy(scans / book, scans / "twin.pdf")
    run(scans, other)
    assert text_of(other, book) == text_of(other, "twin.pdf") == "सुधारा\n"
    take_in(other, saved(tmp_path / "c.json", entry(other, book, "फिर से")))
    assert text_of(other, "twin.pdf") == "फिर से\n"
    assert take_in(out, other).new == 1
    assert text_of(out, book) == "फिर से\n"


def test_damaged_corrections_fail_their_page_alone(scans, out, book, tmp_path):
    take_in(out, saved(tmp_path / "c.json", entry(out, book, "सुधारा")))
    (journal,) = (out / "corrections").glob("*/0001.json")
    journal.write_bytes(journal.read_bytes()[:50])
    summary = run(scans, out, force=True)
    assert summary.ok == 1 and "not a file of corrections" in summary.failures[0].error
    assert rows(out)[0]["text"] == "सुधारा\n"


def test_a_folder_is_taken_in_by_age_and_a_damaged_page_costs_only_itself(out, book, tmp_path):
    (folder := tmp_path / "saves").mkdir()
    saved(folder / "b.json", entry(out, book, "पुराना", page=2), ago=60)
    saved(folder / "a.json", entry(out, book, "नया", page=2), entry(out, book, "सुधारा"))
    Results(out, book).words_path(1).write_bytes(b"PAR1")
    outcome = take_in(out, folder)
    assert text_of(out, book, 2) == "नया\n"
    assert (outcome.new, len(outcome.overruled)) == (2, 1)
    assert [problem.partition(":")[0] for problem in outcome.problems] == ["book.pdf, page 1"]


def test_a_run_keeps_the_roles_that_a_person_gave_and_an_edit_those_that_it_found(out, notice):
    page = planted(next(digitize.read(notice)), "पुस्तक का नाम\n\nएक दो\nतीन चार\nपाँच छह")
    book = shelve(out, "book.tif", notice, page, page, page)
    row, head = book.row(1), Place((page.regions[0].box,))

    def change(number, name, kind, **more):
        made = Edit(name, "", row.read_at, kind, row.width, row.height, **more)
        record(book, row.sha256, {number: [made]})

    change(1, "a", "role", places=(head,), role="verse")
    change(2, "a", "done")
    assert not mend(out)
    book.commit([], link=True)
    restore_roles(book, row.sha256)
    change(2, "b", "text", places=(Place((page.lines[1].words[0].box,)),), texts=("नया",))
    assert [book.row(n).regions[0].role for n in (1, 2, 3)] == ["verse", "header", "header"]
