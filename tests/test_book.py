"""Markdown and EPUB: running text from pages whose regions are given."""

import io
import random
import re
import shutil
import subprocess
from collections import Counter
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from books import FAILED, SAMPLE, XHTML, chapters, markdown, page_of, rendered, store, text_in
from helpers import needs_program
from PIL import Image

from digitize.errors import UnreadableError
from digitize.export.book import Text
from digitize.export.book.assembly import LONGEST_BLOCK, blocks_of
from digitize.export.exports import export_document
from digitize.export.hyphens import Hyphens


def test_the_sample_in_markdown(tmp_path):
    assert markdown(tmp_path, *SAMPLE).split("\n\n") == [
        "<!-- page 1 -->",
        "# पहला अध्याय",
        "> हाशिये की बात",
        "यह विद्यालय[^1-1] पुराना है । बालक अपने विद्यालय में माता-पिता के साथ आते <!-- page 2 -->हैं ।",
        "[^1-1]: सन् १९०० से",
        "## छन्द",
        "अ॒ग्निमी॑ळे पु॒रोहि॑तं ।  \nय॒ज्ञस्य॑ दे॒वमृ॒त्विज॑म् ॥ १ ॥",
        "Pāṇini’s Aṣṭādhyāyī, 29<sup>th</sup> édition, 5 km² \ufffd &lt;b>&amp;amp; H₂O",
        "- (क) पहली बात",
        "- दूसरी बात",
        r"*\[Picture on page 2\]*",
        "चित्र एक",
        "| नाम | कोड |\n| --- | --- |\n| राम | 007 |",
        r"*\[Not read: part of page 2\]*",
        "<small>† बिना चिह्न की टिप्पणी</small>",
        "<!-- page 3 -->",
        r"*\[Not read: page 3\]*",
        "<!-- page 4 -->",
        "<!-- page 5 -->",
        "# दूसरा अध्याय",
        "|  |  |\n| --- | --- |\n| नाम | सीता |\n",
    ]


@pytest.mark.parametrize(
    ("printed", "running"),
    [
        ("विश्व-\nविद्यालय", "विश्वविद्यालय"),
        ("प्रधानमं-\nत्री", "प्रधानमंत्री"),
        ("govern-\nment", "government"),
        ("माता-\nपिता", "माता-पिता"),
        ("धीरे-\nधीरे", "धीरे-धीरे"),
        ("Indo-\nEuropean", "Indo-European"),
        ("1990-\n91", "1990-91"),
        ("PDF-\nफ़ाइल", "PDF-फ़ाइल"),
        ("कहा -\nसुनो", "कहा - सुनो"),
        ("यथा:-\nराम", "यथा:- राम"),
        # The book's own spelling decides.
        ("विश्व-विद्यालय विश्व-\nविद्यालय", "विश्व-विद्यालय विश्व-विद्यालय"),
        ("मातापिता, माता-\nपिता", "मातापिता, मातापिता"),
    ],
)
def test_a_hyphen_goes_only_if_the_word_is_whole_without_it(tmp_path, printed, running):
    assert text_in(rendered(markdown(tmp_path, [f"paragraph: {printed}"]))) == running


def test_a_sentence_runs_past_notes_plates_and_heads(tmp_path):
    text = markdown(
        tmp_path,
        ["paragraph: वह^१ विश्व-", "footnote: १ टिप्पणी का", "footer: १"],
        ["picture", "footnote+: शेष भाग"],
        [],
        ["header: शीर्ष", "paragraph+: विद्यालय गया"],
    )
    assert "वह[^1-1] विश्वविद्यालय <!-- page 2 --><!-- page 3 --><!-- page 4 -->गया\n" in text
    assert "[^1-1]: टिप्पणी का शेष भाग\n" in text
    assert "शीर्ष" not in text


def test_nothing_is_joined_over_a_page_that_failed(tmp_path):
    text = markdown(tmp_path, ["paragraph: एक"], FAILED, ["paragraph+: दो"])
    assert [text_in(p) for p in rendered(text)] == ["एक", "[Not read: page 2]", "दो"]


def test_a_table_runs_over_a_page_without_its_repeated_headings(tmp_path):
    text = markdown(tmp_path, ["table: क\tख\n1\t"], ["table+: क\tख\n\t4"])
    rows = [[text_in(cell) for cell in row] for row in rendered(text).iter("tr")]
    assert rows == [["क", "ख"], ["1", ""], ["", "4"]]


def test_a_note_on_a_repeated_heading_is_not_lost_with_it(tmp_path):
    first = ["table: नाम\tराशि†\nराम\t5", "footnote: † लाख में"]
    second = ["table+: नाम\tराशि†\nसीता\t7", "footnote: † करोड़ में"]
    shown = text_in(rendered(markdown(tmp_path, first, second)))
    assert shown.count("राशि") == 1
    assert "लाख में" in shown
    assert "† करोड़ में" in shown


def test_marks_lead_to_their_own_notes(tmp_path):
    text = markdown(
        tmp_path,
        [
            "paragraph: 5 km^² और राम^² तथा १[सीता] गीता*",
            "footnote: १ पहली २ दूसरी",
            "footnote: * तारा",
            "paragraph: सामने^² का पृष्ठ^⁹",
            "footnote: 2. उसकी",
        ],
    )
    assert r"5 km² और राम[^1-2] तथा [^1-1]\[सीता\] गीता[^1-3]" in text
    assert "सामने[^1-4] का पृष्ठ⁹" in text
    notes = dict(re.findall(r"^\[\^1-(\d)\]: (.*)", text, re.MULTILINE))
    assert notes == {"1": "पहली", "2": "दूसरी", "3": "तारा", "4": "उसकी"}


def test_a_number_is_a_mark_only_if_it_stands_high(tmp_path):
    text = markdown(tmp_path, ["paragraph: धारा ३ में °३ देखें", "footnote: ३ टीप"])
    assert "धारा ३ में [^1-1] देखें" in text


def test_a_reader_never_renumbers_a_list(tmp_path):
    body = rendered(markdown(tmp_path, [f"list: {n}. धारा" for n in (3, 4, 9, 10, "०७")]))
    shown = [
        f"{int(group.get('start', 1)) + n}. " * (group.tag == "ol") + text_in(item)
        for group in body
        for n, item in enumerate(group)
    ]
    assert shown == ["3. धारा", "4. धारा", "9. धारा", "10. धारा", "०७. धारा"]


def test_text_that_looks_like_markup_stays_text(tmp_path):
    rng = random.Random(1)
    pieces = [*"\\`*_[]()<>#+=|~!&:$1.", "--", "<b>", "&lt;", "<!--", "](x)", "क", "```", "1)"]

    def words():
        return " ".join("".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(3))

    roles = ["paragraph", "heading", "verse", "margin", "caption", "table"] * 50
    parting = {"verse": "\n", "table": "\t"}
    regions = [f"{role}: {words()}{parting.get(role, ' ')}{words()}" for role in roles]
    results = store(tmp_path, *([region] for region in regions))
    export_document(results, ["md", "epub"])
    printed = "".join("".join(region.partition(": ")[2].split()) for region in regions)
    body = rendered(results.whole("md").read_text("utf-8"))
    tags = {"body", "p", "h1", "br", "blockquote", "table", "thead", "tr", "th"}
    assert {element.tag for element in body.iter()} == tags
    for shown in ([body], chapters(results.whole("epub"))):
        assert "".join(map(text_in, shown)).replace(" ", "") == printed


def test_punctuation_does_not_unmake_a_mark(tmp_path):
    text = markdown(tmp_path, ["paragraph: *:वाह!†(x)", "footnote: * एक", "footnote: † दो"])
    assert text_in(rendered(text)[0]) == "[1]:वाह![2](x)"


@pytest.mark.parametrize("seed", range(3))
def test_no_word_is_lost_and_every_page_begins_in_order(tmp_path, seed):
    rng, names = random.Random(seed), (f"w{n}x" for n in range(10**6))
    roles = ["paragraph", "verse", "list", "table", "caption", "footnote", "margin", "heading"]

    def region():
        if rng.random() < 0.1:
            return rng.choice(["picture", "unread"])
        role = rng.choice(roles)
        opening = rng.choice(["", "१ ", "२ "]) if role in ("footnote", "list") else ""
        parting, mark = "\t" if role == "table" else " ", rng.choice(["", "^¹", "^२"])
        lines = [next(names) + parting + next(names) + mark for _ in range(rng.randint(1, 3))]
        return f"{role}{rng.choice(['', '+', '+'])}: {opening}" + "\n".join(lines)

    pages = [[region() for _ in range(rng.randint(0, 5))] or FAILED for _ in range(40)]
    export_document(results := store(tmp_path, *pages), ["md", "epub"])
    printed = Counter(re.findall(r"w\d+x", str(pages)))
    text, bodies = results.whole("md").read_text("utf-8"), chapters(results.whole("epub"))
    assert Counter(re.findall(r"w\d+x", text_in(rendered(text)))) == printed
    assert set(re.findall(r"w\d+x", "".join(map(text_in, bodies)))) == set(printed)
    assert re.findall(r"<!-- page (\d+)", text) == [str(n) for n in range(1, 41)]
    for body in bodies:
        anchors = [element.get("id") for element in body.iter() if element.get("id")]
        assert len(anchors) == len(set(anchors))
        assert {link.get("href")[1:] for link in body.iter(f"{XHTML}a")} <= set(anchors)


def test_an_endless_paragraph_is_given_out_as_it_is_read():
    taken = []
    pages = (taken.append(n) or page_of("a", n, ["paragraph+: शब्द"]) for n in range(1, 1000))
    next(block for block in blocks_of(pages, Hyphens([])) if isinstance(block, Text))
    assert len(taken) <= LONGEST_BLOCK + 1


def test_the_epub_has_contents_pictures_and_all_the_alphabet(tmp_path):
    export_document(results := store(tmp_path, *SAMPLE), ["epub"])
    (body,) = chapters(results.whole("epub"))
    assert "अ॒ग्निमी॑ळे पु॒रोहि॑तं ।" in text_in(body)
    assert "Pāṇini’s Aṣṭādhyāyī, 29th édition, 5 km² \ufffd <b>&amp; H₂O" in text_in(body)
    assert [sup.text for sup in body.iter(f"{XHTML}sup")] == ["th"]
    assert [p.get("lang") for p in body.iterfind(f"{XHTML}p[@lang]")] == ["sa", "en"]
    with ZipFile(results.whole("epub")) as epub:
        contents, pages = ElementTree.fromstring(epub.read("EPUB/nav.xhtml")).iter(f"{XHTML}nav")
        pictures = [epub.read(f"EPUB/{image.get('src')}") for image in body.iter(f"{XHTML}img")]
    assert list(map(text_in, contents.find(f"{XHTML}ol"))) == ["पहला अध्याय छन्द", "दूसरा अध्याय"]
    assert text_in(pages) == "1 2 3 4 5"
    assert [Image.open(io.BytesIO(data)).getextrema() for data in pictures] == [(0, 0)] * 2


def test_a_turned_scan_gives_the_same_book(tmp_path):
    pages = *SAMPLE, ["table: विश्व- विद्यालय\tक", "paragraph: में °३ देखें", "footnote: ३ टीप"]
    export_document(results := store(tmp_path / "turned", *pages, turned=True), ["md", "epub"])
    assert results.whole("md").read_text("utf-8") == markdown(tmp_path, *pages)
    with ZipFile(results.whole("epub")) as epub:
        picture = Image.open(epub.open("EPUB/figure-0001.png"))
        assert picture.width > picture.height


def test_an_epub_without_its_scan_has_its_text_and_is_tried_again(tmp_path):
    results = store(tmp_path, *SAMPLE)
    (tmp_path / "scans/book.tif").unlink()
    with pytest.raises(UnreadableError, match=r"epub: .*without its pictures.*book\.tif is gone"):
        export_document(results, ["epub"])
    assert "[Picture on page 2]" in text_in(*chapters(results.whole("epub")))
    assert results.outdated_exports(()) == ["epub"]


@needs_program("epubcheck")
def test_epubcheck_passes(tmp_path):
    long = [["heading !: भाग^१", "paragraph: " + "शब्द^१ " * 40, "footnote: १ टीप"]] * 2
    results = store(tmp_path, [], *SAMPLE, *long, ["picture"], [], source='<b> & "\x01".tif')
    export_document(results, ["epub"])
    assert len(chapters(results.whole("epub"))) > 1
    shutil.copy(results.whole("epub"), tmp_path / "book.epub")
    # Debian's is a jar, and compiling it fully would take longer than the check.
    java = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-jar",
        shutil.which("epubcheck"),
    ]
    done = subprocess.run([*java, "--failonwarnings", tmp_path / "book.epub"], capture_output=True)
    assert not done.returncode, done.stderr.decode()
