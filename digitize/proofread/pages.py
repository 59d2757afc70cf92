"""A worker's part of the report: each page's words, and a picture of its scan."""

from contextlib import closing
from statistics import median_high

from PIL import Image

from digitize.atomic import replacing
from digitize.errors import UnreadableError
from digitize.ingest.documents import open_document
from digitize.page import Page
from digitize.proofread.report import files_of, key_of, write_script
from digitize.store.originals import find_original
from digitize.store.results import Results
from digitize.store.tables import PageRow

#: Pictures are reduced by a whole factor to about this many pixels long, but never so far that
#: a word is less than this many high.
PICTURE_LENGTH, WORD_HEIGHT = 1500, 20


def write_pages(results: Results, rows: list[PageRow]) -> None:
    pages = {row: results.page(row) for row in rows}
    gone = None
    if missing := [row for row in rows if not files_of(results.out, row)[1].exists()]:
        try:
            with closing(open_document(find_original(results.out, rows[0]))) as document:
                for row in missing:
                    length = _picture_length(pages[row])
                    _save(document.picture((row.page or 1) - 1, length), length, results, row)
        except UnreadableError as error:
            gone = str(error)
    for row, page in pages.items():
        script, picture = files_of(results.out, row)
        write_script(script, "showPage", _data(page, row, None if picture.exists() else gone))


def _data(page: Page, row: PageRow, gone: str | None) -> dict[str, object]:
    lines = [
        [[w.text, round(w.confidence, 3), w.box, w.column, w.corrected] for w in line.words]
        for line in page.lines
    ]
    facts = {name: getattr(row, name) for name in ("sha256", "page", "width", "height", "rotation")}
    return facts | {"key": key_of(row), "lines": lines, "gone": gone}


def _picture_length(page: Page) -> int:
    longest = max(page.width or 1, page.height or 1)
    heights = [box.bottom - box.top for box in (word.box for word in page.words)]
    legible = longest * WORD_HEIGHT // median_high(heights) if heights else 0
    return min(longest, max(PICTURE_LENGTH, legible))


def _save(picture: Image.Image, length: int, results: Results, row: PageRow) -> None:
    picture = picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    with replacing(files_of(results.out, row)[1]) as temporary:
        picture.reduce(max(1, max(picture.size) // length)).save(temporary, "JPEG", quality=70)
