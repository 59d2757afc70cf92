import json
import random
import shutil
from dataclasses import asdict

import pytest
from helpers import EXAMPLES, cli, needs_program, rows, run
from specimens.canvas import DEVANAGARI

import digitize
from digitize.store.correcting import apply_corrections
from digitize.store.corrections import Correction


def correction(page, index, text, sha256="0" * 64):
    return Correction(
        sha256,
        1,
        page.width,
        page.height,
        tuple(word.box for word in page.lines[index].words),
        text,
    )


@pytest.mark.parametrize("degrees", [0, 9, 90])
def test_a_correction_changes_its_line_and_nothing_else(notice, degrees):
    rng, (page,) = (
        random.Random(0),
        digitize.read(notice.rotate(degrees, expand=True, fillcolor=240)),
    )
    for _ in range(40):
        lines, index = page.text.splitlines(), rng.randrange(7)
        words = [word for word in lines[index].split() if rng.random() < 0.8]
        words.insert(rng.randint(0, len(words)), rng.choice(DEVANAGARI))
        lines[index] = " ".join(words)
        once = apply_corrections(page, [fix := correction(page, index, lines[index])])
        assert once.text.splitlines() == apply_corrections(once, [fix]).text.splitlines() == lines
        assert all(w.box.left < w.box.right and w.box.top < w.box.bottom for w in once.words)


def test_a_line_can_be_removed_and_put_back(notice):
    (page,) = digitize.read(notice)
    without = apply_corrections(page, [correction(page, 2, "")])
    assert len(without.lines) == len(page.lines) - 1
    assert apply_corrections(without, [correction(page, 2, page.lines[2].text)]).text == page.text


def test_corrections_reach_everything_and_outlast_another_model(examples_read, scans, tmp_path):
    out, (page,) = examples_read, digitize.read(EXAMPLES / "notice.png")
    cli("export", out)
    fix = correction(page, 0, "नगर ग्रंथागार", rows(out)[-1]["sha256"])
    (file := tmp_path / "c.json").write_text(
        json.dumps({"format": 1, "corrections": [asdict(fix)]}), "utf-8-sig"
    )
    cli("correct", out, file)
    assert "CER 6" in cli("evaluate", out).stdout

    def check():
        for path in (
            "text/notice.png/0001.txt",
            "txt/notice.png.txt",
            "hocr/notice.png/0001.hocr",
            "alto/notice.png/0001.xml",
        ):
            assert "ग्रंथागार" in (out / path).read_text("utf-8")
        import pypdfium2

        assert (
            "ग्रंथागार"
            in pypdfium2.PdfDocument(out / "pdf/notice.png.pdf")[0]
            .get_textpage()
            .get_text_bounded()
        )
        assert (
            cli("query", out, "select text from lines where corrected", "--csv").stdout
            == "text\nनगर ग्रंथागार\n"
        )

    check()
    assert run(scans, out, recognizer="hog-mlp").ok == 4
    check()
    assert not (out / "replaced").exists()


def test_a_bad_file_of_corrections_changes_nothing(examples_read, tmp_path):
    entry = {
        "sha256": "../../x",
        "page": 1,
        "width": 9,
        "height": 9,
        "boxes": [[0, 0, 1, 1]],
        "text": "x",
    }
    for content in ("not json", "[]", json.dumps({"format": 1, "corrections": [entry]})):
        (tmp_path / "c.json").write_text(content)
        assert (
            "not a file of corrections"
            in cli("correct", examples_read, tmp_path / "c.json", status=2).stderr
        )
    assert not (examples_read / "corrections").exists()


@needs_program("chromium")
def test_the_report_in_a_browser(scans, out, slips, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    hostile = "<img src=x onerror=alert(1)>#?.png"
    for name in ("notice.png", "booklet.pdf"):
        shutil.copy(EXAMPLES / name, scans)
    slips[0][0].save(scans / hostile)
    (scans / "z-broken.pdf").write_bytes(b"%PDF-1.4")
    run(scans, out)
    (scans / hostile).unlink()
    cli("report", out)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        tab = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page()
        trouble = []
        tab.on("pageerror", lambda error: trouble.append(error))
        tab.on("dialog", lambda dialog: trouble.append(dialog))
        tab.on(
            "request",
            lambda request: (
                request.url.startswith(("file:", "blob:")) or trouble.append(request.url)
            ),
        )
        tab.goto((out / "report/index.html").as_uri())
        expect(tab.locator("#documents tr").first).to_contain_text("z-broken.pdf")
        tab.get_by_role("link", name=hostile).click()
        expect(tab.locator("#gone")).to_contain_text("is gone")
        tab.go_back()
        tab.get_by_role("link", name="booklet.pdf").click()
        expect(tab.locator("#lines li").first).to_have_text("गावातील वाचनालय")
        tab.wait_for_function("() => document.getElementById('picture').naturalWidth > 1000")
        tab.locator("#lines span").nth(3).hover()
        expect(tab.locator("rect").nth(3)).to_have_class("linked")
        tab.keyboard.press("ArrowRight")
        expect(tab.locator("#lines li").first).to_have_text("जिल्ला कार्यालय")
        for key in ("ArrowDown", "Enter", "Control+a"):
            tab.keyboard.press(key)
        tab.keyboard.insert_text("<b>सच्याइएको</b> हरफ")
        tab.keyboard.press("Enter")
        tab.reload()
        expect(tab.locator("#lines li").nth(1)).to_have_text("<b>सच्याइएको</b> हरफ")
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        download.value.save_as(tmp_path / "corrections.json")
        cli("correct", out, tmp_path / "corrections.json")
        cli("report", out)
        tab.reload()
        expect(tab.locator("#lines li").nth(1)).to_have_text("<b>सच्याइएको</b> हरफ")
        expect(tab.locator("#save")).to_be_disabled()
    assert not trouble
    assert cli("search", out, "सच्याइएको").stdout == "booklet.pdf\t2\t<b>«सच्याइएको»</b> हरफ\n"
