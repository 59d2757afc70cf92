"""Pages written by hand, stored as a run would store them, and exported."""

import re
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

from helpers import save_pages
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from PIL import Image, ImageDraw

from digitize import script
from digitize.export.exports import export_document
from digitize.ingest.names import sha256_of
from digitize.page import Box, Char, Line, Page, Region, Word
from digitize.store.results import Results
from digitize.store.tables import Origin, failed_row

WIDTH, HEIGHT, PITCH = 400, 600, 20
FAILED = "failed"
XHTML = "{http://www.w3.org/1999/xhtml}"


def page_of(source, number, regions):
    """Regions are like "paragraph+ en: a line\\nthe next", where + says that it continues.

    A tab parts cells, and ^ raises the rest of a word. A word that ends in ⁇ is unsure,
    and one that starts with ° stands high though it was not read as raised.
    "margin @2" stands beside the second region, and "heading !" is large.
    """
    lines, described, top = [], [], 0
    for n, written in enumerate(regions, 1):
        head, _, text = written.partition(": ")
        role, language = re.match(r"(\w+)\+? ?([a-z]*)", head).groups()
        beside, size = re.search(r"@(\d)", head), 18 if "!" in head else 10
        start, left = (described[int(beside[1]) - 1].box.top, 0) if beside else (top, 50)
        printed = text.split("\n") if text else []
        for row, line in enumerate(printed):
            cells = list(enumerate(line.split("\t"), 1)) if "\t" in text else [(None, line)]
            placed = [(column, word) for column, cell in cells for word in cell.split()]
            words, box = [], Box(0, start + row * PITCH, left, start + row * PITCH + size)
            for column, word in placed:
                width = size * len(script.clusters(word)) // 2
                box = box._replace(left=box.right + 2, right=box.right + 2 + width)
                words.append(_word(word, box, column and row + 1, column))
            lines.append(Line(tuple(words), n))
        bottom = start + PITCH * (len(printed) or 3)
        box = Box(left, start, 40 if beside else 350, bottom)
        described.append(Region(n, role, box, language or "hi", "+" in head))
        top = max(top, bottom)
    status = "ok" if lines else "no_text" if regions else "blank"
    return Page(
        source, number, status, tuple(lines), None, WIDTH, HEIGHT,
        regions=tuple(described), language="hi",
    )  # fmt: skip


def _word(text, box, row, column):
    confidence = 0.5 if text.endswith("⁇") else 0.99
    if text.startswith("°"):
        text, box = text[1:], box._replace(bottom=box.top + 4)
    level, _, raised = text.rstrip("⁇").partition("^") if text != "^" else (text, "", "")
    chars = [Char(char, confidence, box) for char in level]
    chars += [Char(char, confidence, box, raised=True) for char in raised]
    return Word(tuple(chars), confidence, row, column)


def _turned(page):
    """By a quarter, clockwise."""

    def turn(thing):
        left, top, right, bottom = thing.box
        return replace(thing, box=Box(HEIGHT - bottom, left, HEIGHT - top, right))

    lines = tuple(
        replace(line, words=tuple(replace(w, chars=tuple(map(turn, w.chars))) for w in line.words))
        for line in page.lines
    )
    regions = tuple(map(turn, page.regions))
    return replace(page, lines=lines, regions=regions, width=HEIGHT, height=WIDTH, rotation=270)


def store(folder, *pages, source="book.tif", turned=False):
    """Each page is a list of regions, or FAILED. Its pictures are black in the scan."""
    made = [page_of(source, n, [] if p == FAILED else p) for n, p in enumerate(pages, 1)]
    made = list(map(_turned, made)) if turned else made
    images = [Image.new("1", (page.width, page.height), 1) for page in made]
    for image, page in zip(images, made, strict=True):
        for region in page.regions:
            if region.role in ("picture", "unread"):
                ImageDraw.Draw(image).rectangle(region.box, 0)
    (scan := folder / "scans" / source).parent.mkdir(parents=True, exist_ok=True)
    save_pages(scan, images)
    origin = Origin(source, str(folder / "scans"), sha256_of(scan), "hog-line", "0")
    results, rows = Results(folder / "out", source), []
    results.pages_path.unlink(missing_ok=True)
    for page, written in zip(made, pages, strict=True):
        if written == FAILED:
            rows.append(failed_row(origin, page.number, "the page is damaged"))
        else:
            rows.append(results.put(page, origin).row)
    results.commit(rows)
    return results


def markdown(folder, *pages):
    export_document(results := store(folder, *pages), ["md"])
    return results.whole("md").read_text("utf-8")


def rendered(text):
    """Markdown as a reader's program shows it."""
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)
    return ElementTree.fromstring(f"<body>{reader.render(text)}</body>")


def chapters(path):
    with ZipFile(path) as epub:
        names = [name for name in epub.namelist() if "/text-" in name]
        return [ElementTree.fromstring(epub.read(name)).find(f"{XHTML}body") for name in names]


def text_in(element):
    return " ".join("".join(element.itertext()).split())


#: One of everything, in all of the alphabet.
SAMPLE = (
    [
        "header: नगर पुस्तकालय १",
        "heading !: पहला अध्याय",
        "paragraph: यह विद्यालय^¹ पुराना है ।\nबालक अपने विद्या-\nलय में माता-\nपिता के साथ आते",
        "margin @3: हाशिये की बात",
        "footnote: ^¹ सन् १९०० से",
    ],
    [
        "paragraph+: हैं ।",
        "heading: छन्द",
        "verse sa: अ॒ग्निमी॑ळे पु॒रोहि॑तं ।\nय॒ज्ञस्य॑ दे॒वमृ॒त्विज॑म् ॥ १ ॥",
        "paragraph en: Pāṇini’s Aṣṭādhyāyī, 29^th édition, 5 km^² \ufffd <b>&amp; H₂O",
        "list: (क) पहली बात",
        "list: • दूसरी बात",
        "picture",
        "caption: चित्र एक",
        "table: नाम\tकोड\nराम\t007",
        "unread",
        "footnote: † बिना चिह्न की टिप्पणी",
    ],
    FAILED,
    [],
    ["heading !: दूसरा अध्याय", "list: नाम\tसीता", "footer: ५"],
)
