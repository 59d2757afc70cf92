"""A worker's part of the report: each page's words, and a picture of its scan."""

from contextlib import closing

from PIL import Image

from digitize.atomic import replacing
from digitize.errors import UnreadableError
from digitize.ingest.documents import open_document
from digitize.output.originals import find_original
from digitize.output.store import Results
from digitize.output.tables import PageRow
from digitize.report.build import files_of, key_of, write_script

#: Pictures are reduced by a whole factor to about this many pixels long, but never so far that
#: a word is less than this many high.
PICTURE_LENGTH, WORD_HEIGHT = 1500, 20


def write_pages(results: Results, rows: list[PageRow]) -> None:
    data = {row.page: _data(results, row) for row in rows}
    gone = None
    if missing := [row for row in rows if not files_of(results.out, row)[1].exists()]:
        try:
            with closing(open_document(find_original(results.out, rows[0]))) as document:
                for row in missing:
                    length = _picture_length(row, data[row.page])
                    _save(document.picture((row.page or 1) - 1, length), length, results, row)
        except UnreadableError as error:
            gone = str(error)
    for row in rows:
        script, picture = files_of(results.out, row)
        write_script(
            script, "showPage", data[row.page] | {"gone": None if picture.exists() else gone}
        )


def _data(results: Results, row: PageRow) -> dict[str, object]:
    lines = [
        [
            [word.text, round(word.confidence, 3), word.box, word.column, word.corrected]
            for word in line.words
        ]
        for line in results.page(row).lines
    ]
    facts = {name: getattr(row, name) for name in ("sha256", "page", "width", "height", "rotation")}
    return facts | {"key": key_of(row), "lines": lines}


def _picture_length(row: PageRow, data: dict[str, object]) -> int:
    longest = max(row.width or 1, row.height or 1)
    heights = sorted(word[2].bottom - word[2].top for line in data["lines"] for word in line)  # type: ignore[attr-defined]
    legible = longest * WORD_HEIGHT // heights[len(heights) // 2] if heights else 0
    return min(longest, max(PICTURE_LENGTH, legible))


def _save(picture: Image.Image, length: int, results: Results, row: PageRow) -> None:
    picture = picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    with replacing(files_of(results.out, row)[1]) as temporary:
        picture.reduce(max(1, max(picture.size) // length)).save(temporary, "JPEG", quality=70)
