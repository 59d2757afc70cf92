"""A proofreader's everyday jobs, in Chromium and in Firefox."""

import shutil
from dataclasses import replace
from urllib.parse import urlencode

import browsers
import pytest
from browsers import one
from desks import planted, served, shelve
from helpers import eventually, needs_program

from digitize.page import Region
from digitize.proofread.report import build_report

SELECTED = "field.value.slice(field.selectionStart, field.selectionEnd)"
LINES = "[...document.querySelectorAll('#lines .line')].map((line) => line.textContent)"
ZOOM = "document.getElementById('sheet').getBoundingClientRect().width"


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(browsers.chromium, marks=needs_program("chromium")),
        pytest.param(browsers.firefox, marks=needs_program("firefox-esr")),
    ],
)
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as new_tab:
        yield new_tab


@pytest.fixture(scope="module")
def pair(browser):
    """Two users. They are shared, since a new one costs a second."""
    tabs = browser(), browser()
    for tab in tabs:
        tab.resize(1280, 720)
    return tabs


@pytest.fixture
def tab(pair):
    yield pair[0]
    errors = [tab.errors.pop() for tab in pair for _ in list(tab.errors)]
    assert not errors


@pytest.fixture
def folder(desk):
    """Of this test's own documents, which sort after all earlier ones."""
    return f"f{len(list((desk[0] / 'pages').iterdir())):03}"


@pytest.fixture
def opened(desk, folder, notice, read, tab):
    """Shelves a document with these texts, opens it, and returns its results."""

    def open_(*texts, name=None):
        pages = [planted(read, text) if isinstance(text, str) else text for text in texts]
        name = name or ("page.png" if len(pages) == 1 else "book.tif")
        results = shelve(desk[0], f"{folder}/{name}", notice, *pages)
        visit(tab, desk[1], results)
        return results

    return open_


def visit(tab, address, results):
    tab.go("about:blank")
    tab.go(f"{address}#{urlencode({'source': results.source, 'page': 1})}")
    tab.until("title.textContent", results.source)
    tab.until("count.textContent !== ''")


def stored(results, text, page=1):
    eventually(lambda: results.row(page).text == text + "\n", browsers.PATIENCE)
    assert results.text_path(page).read_text("utf-8") == text + "\n"


def retype(tab, text, *keys):
    tab.press("Control+a")
    tab.type(text)
    tab.press(*keys)


def test_one_key_goes_through_the_unsure_words_of_every_page(
    tab, opened, desk, folder, notice, read
):
    later = shelve(desk[0], f"{folder}/later.png", notice, planted(read, "दस ग्यारह?"))
    book = opened("एक दा? तीन? चार?\nपाँच छह", "सात", "आठ नौ?")
    tab.press("Tab")
    tab.until(SELECTED, "दा")
    tab.until(one("#print") + ".dataset.wordHeight >= 28")
    assert tab.box("#print")["bottom"] == pytest.approx(tab.box("#field")["top"], abs=6)
    tab.type("दो")
    tab.press("Tab")
    tab.until(SELECTED, "तीन")
    tab.press("Space")
    tab.until(SELECTED, "चार")
    printed = next(line for line in read.lines if len(line.words) > 4).words[3].text
    tab.shows("#choices button", printed)
    tab.press("1")
    stored(book, f"एक दो तीन {printed}\nपाँच छह")
    origins = [word.origin for word in book.page(book.row(1)).lines[0].words]
    assert origins == ["ocr", "person", "person", "person"]
    for key, word in (("Tab", "नौ"), ("Tab", "ग्यारह"), ("Shift+Tab", "नौ")):
        tab.press(key)
        tab.until(SELECTED, word)
    assert later.row(1).confidence < 0.9


def test_lines_are_split_joined_removed_and_taken_back(tab, opened):
    page = opened("एक दो तीन\nचार पाँच\nछह")
    tab.js("field.setSelectionRange(3, 3)")
    tab.press("Shift+Enter")
    tab.until(LINES, ["एक", "दो तीन", "चार पाँच", "छह"])
    tab.press("ArrowDown", "Alt+j")
    tab.until(LINES, ["एक", "दो तीन चार पाँच", "छह"])
    tab.press("ArrowDown", "Alt+x")
    stored(page, "एक\nदो तीन चार पाँच")
    tab.press("Control+z", "Control+z")
    stored(page, "एक\nदो तीन\nचार पाँच\nछह")
    tab.press("Control+Shift+z")
    tab.until(LINES, ["एक", "दो तीन चार पाँच", "छह"])
    tab.click("#lines .line:nth-child(2)")
    tab.press("Alt+h")
    tab.shows("#line-past", "The original reading")
    tab.click("#line-past tr:last-child button")
    stored(page, "एक दो तीन\nचार पाँच\nछह")


def test_regions_tables_and_missed_lines(tab, opened, read):
    page = planted(read, "शीर्षक\n\nक\tख ग\nघ\tङ")
    box = read.lines[-1].box
    page = replace(page, regions=(*page.regions, Region(3, "unread", box)), unread=0.3)
    results = opened(page, "")
    tab.click(".grid tr:nth-child(2) td:nth-child(2)")
    retype(tab, "च", "ArrowUp", "End", "ArrowLeft", "Shift+Enter")
    stored(results, "शीर्षक\nक\tख\tग\nघ\tच")
    tab.click(".grid tr:nth-child(2) td:nth-child(3)")
    retype(tab, "छ", "Enter")
    tab.until("state.textContent", "Stored")
    tab.js("(s => (s.value = 'heading', s.onchange()))(document.querySelector('.handle select'))")
    tab.click(".role-heading .handle button:last-child")
    stored(results, "क\tख\tग\nघ\tच\tछ\nशीर्षक")
    tab.until(f"{LINES}.at(-1)", "शीर्षक")
    tab.click("p.unread button:nth-child(2)")
    retype(tab, "छूटी पंक्ति", "Enter")
    stored(results, "क\tख\tग\nघ\tच\tछ\nशीर्षक\nछूटी पंक्ति")
    row = results.row(1)
    assert (row.unread, [r.role for r in row.regions]) == (0, ["table", "heading", "paragraph"])
    tab.press("PageDown")
    tab.shows("#lines", "no text was found")
    tab.click("#draw")
    tab.drag((100, 400), (400, 430))
    retype(tab, "नई पंक्ति", "Enter")
    stored(results, "नई पंक्ति", page=2)


def test_a_recurring_misreading_is_mended_through_the_book(tab, opened):
    book = opened("घर? एक घर,", "दो घर\nघरेलू", "घर")
    tab.press("Tab")
    tab.type("धर")
    tab.press("Alt+a")
    tab.shows("#instances-count", "3 instances")
    tab.until("[...instances.querySelectorAll('img')].every((img) => img.naturalHeight > 20)")
    tab.click("#instances label:last-child")
    tab.click("#mend")
    stored(book, "दो धर\nघरेलू", page=2)
    stored(book, "धर एक धर,")
    stored(book, "घर", page=3)
    tab.until("document.activeElement.id", "field")
    tab.press("Control+z")
    stored(book, "धर एक घर,")


def test_typing_in_latin_letters_and_with_an_input_method(tab, opened):
    page = opened("एक\nदो")
    tab.press("Control+g")
    retype(tab, "shrii kRShNa hiMdii pa.Dhiye k", "Backspace")
    tab.type("| 12")
    tab.press("Control+g")
    tab.type("3")
    tab.press("Alt+r", "Enter")
    stored(page, "श्री कृष्ण हिंदी पढ़िये । १२³\nदो")
    tab.until("state.textContent", "Stored")
    tab.press("Control+a")
    tab.compose("nam")
    for code in ("Enter", "ArrowDown", "Tab", "Escape"):
        tab.key_in_composition(code)
    assert tab.js("[field.value, state.textContent]") == ["nam", "Stored"]
    tab.commit("नमस्ते")
    tab.press("Enter")
    stored(page, "श्री कृष्ण हिंदी पढ़िये । १२³\nनमस्ते")


def test_two_people_on_one_line_get_a_conflict_to_settle(tab, pair, opened, desk):
    page, other = opened("एक दो\nतीन"), pair[1]
    visit(other, desk[1], page)
    other.click("#who")
    retype(other, "Ravi")
    other.click("#field")
    retype(other, "रवि का पाठ")
    tab.click("#field")
    retype(tab, "आशा का पाठ", "Enter")
    other.until(LINES, ["आशा का पाठ", "तीन"])
    assert other.js("field.value") == "रवि का पाठ"
    other.press("Enter")
    for each in pair:
        each.shows("#conflicts", "रवि का पाठRavi")
    stored(page, "आशा का पाठ\nतीन")
    tab.click("#conflicts tr:last-child button")
    stored(page, "रवि का पाठ\nतीन")
    other.until("document.getElementById('conflicts').textContent", "")
    other.go("about:blank")


def test_nothing_typed_is_lost_to_a_reload_or_a_killed_desk(tab, out, notice, read):
    page = shelve(out, "a.png", notice, planted(read, "एक\nदो\nतीन"))
    with served(out) as (process, address):
        visit(tab, address, page)
        retype(tab, "पहला")
        tab.reload()
        stored(page, "पहला\nदो\nतीन")
        tab.until("field.value", "पहला")
        process.kill()
        process.wait()
    tab.press("ArrowDown")
    retype(tab, "दूसरा", "Enter", "ArrowUp", "End")
    tab.type(" फिर")
    tab.press("Enter")
    retype(tab, "तीसरा")
    tab.shows("#refused", "2 edits not stored yet")
    tab.go("about:blank")
    moved = out.rename(out.with_name("renamed"))
    with served(moved) as (_, again):
        assert again == address
        tab.go(again)
        stored(replace(page, out=moved), "पहला\nदूसरा फिर\nतीसरा")
        tab.until("state.textContent", "Stored")
        tab.go("about:blank")
    # Firefox logs the requests that leaving a page cuts off.
    tab.errors[:] = [error for error in tab.errors if "does not answer" not in error]


def test_search_the_work_list_and_progress(tab, opened, desk, folder, notice, read):
    word = f"<b>खोज{folder}</b>"
    shelve(desk[0], f"{folder}/10.png", notice, planted(read, f"एक\nदो {word} तीन"))
    shelve(desk[0], f"{folder}/11.png", notice, replace(planted(read, "एक दो"), unread=0.99))
    opened("क? ख? ग? घ?", name="9.png")
    tab.until("[number.value, count.textContent]", ["1", "3"])
    tab.press("Control+k")
    tab.type(f" {word} ")
    assert tab.js("query.value") == f" {word} "
    tab.press("Enter")
    tab.click("#hits a")
    tab.until(SELECTED, word)
    tab.until("number.value", "2")
    tab.until("document.querySelectorAll('rect.current').length", 1)
    tab.click(".brand")
    tab.shows("#work tr", f"{folder}/11.png")
    tab.click("#work a")
    tab.until("number.value", "3")
    tab.press("Control+Enter")
    tab.until("state.textContent", "Stored")
    tab.click(".brand")
    tab.until(f"work.textContent.includes('{folder}/11.png')", False)
    tab.click("#filter")
    tab.type(f"{folder} ")
    tab.shows("#books tr a", f"{folder}/")
    tab.shows("#books tr .progress", "1 of 3")


def test_the_scan_zooms_and_pans_and_nothing_moves_under_the_pointer(tab, opened, read):
    opened(read)
    still = f"[{one('#lines')}.scrollTop, sheet.style.transform, field.offsetTop, field.value]"
    before, (x, y) = tab.js(still), tab.middle("#frame")
    for point in (tab.middle("rect:last-child"), tab.middle("#lines span"), (x, y)):
        tab.hover(point[0], min(point[1], 700))
    assert tab.js(still) == before
    for zoom_in in (
        lambda: tab.wheel((x, y), -200),
        lambda: tab.click("#zoom-in"),
        lambda: tab.pinch([(x - 20, y), (x + 20, y)], [(x - 60, y), (x + 60, y)]),
    ):
        width = tab.js(ZOOM)
        zoom_in()
        tab.until(f"{ZOOM} > 1.2 * {width}")
    left = tab.box("#sheet")["left"]
    tab.drag((x, y), (x - 50, y))
    assert tab.box("#sheet")["left"] == pytest.approx(left - 50, abs=1)
    fits = """[...document.querySelectorAll("body, header, main, #tools, #lines")]
        .every((part) => part.scrollWidth <= part.clientWidth)"""
    for size in ((768, 1024), (1024, 768), (1280, 720)):
        tab.resize(*size)
        tab.until(fits)
        assert tab.box("#frame")["height"] > 300
        tab.click(".brand")
        tab.box("#work a")
        tab.until(fits)
        tab.js("history.back()")
        tab.box("#field")


def test_the_report_is_a_read_only_copy_that_works_from_disk(tab, out, notice, read):
    hostile = "<img src=x onerror=alert(1)>#?.png"
    shelve(out, "book.tif", notice, planted(read, "एक दो"), planted(read, "तीन चार? पाँच"))
    shelve(out, hostile, notice, replace(planted(read, "छह"), unread=0.9))
    (out.parent / "scans" / hostile).unlink()
    index, problems = build_report(out, 1)
    assert not problems
    shutil.rmtree(out.parent / "scans")
    tab.go(index.as_uri())
    tab.shows("#work tr", hostile)
    tab.click("#work a")
    tab.shows("#gone", "is gone")
    tab.press("Tab")
    tab.until(SELECTED, "चार")
    tab.until("picture.naturalWidth > 1000")
    tab.type("x")
    assert tab.js("[field.value, done.offsetWidth]") == ["तीन चार पाँच", 0]
    tab.press("Control+k")
    tab.type("दो")
    tab.press("Enter")
    tab.click("#hits a")
    tab.until(f"{SELECTED} + number.value", "दो1")
    assert tab.js("document.images.length") == 1
