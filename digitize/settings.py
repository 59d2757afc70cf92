"""The options that decide what a page reads as."""

import shutil
from dataclasses import dataclass
from typing import Literal, get_args

from digitize.errors import DigitizeError

PdfRenderer = Literal["pdfium", "poppler"]
#: Seconds. An ordinary page takes a tenth of one, and a broadsheet some tens.
PAGE_TIME_LIMIT = 300.0

#: Each export is one file, OUT/NAME/SOURCE.NAME, or a flat folder of files, OUT/NAME/SOURCE/.
FORMATS: dict[str, Literal["file", "folder"]] = {
    "pdf": "file",
    "hocr": "folder",
    "alto": "folder",
    "txt": "file",
    "md": "file",
    "epub": "file",
    "xlsx": "file",
    "mets": "folder",
}
#: What `digitize export` writes when it is given no formats.
USUAL_FORMATS = ("pdf", "hocr", "alto", "txt")
#: OUT/images/SOURCE/ holds the images of the pages that hOCR and ALTO name.
IMAGES = "images"

Layout = Literal["page", "boxes", "scattered"]
DEFAULT_RECOGNIZERS = {"page": "hog-line", "boxes": "hog-hand", "scattered": "eigenspace"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    #: A name or a path. By default, the one that suits the layout.
    recognizer: str | None = None
    layout: Layout = "page"
    #: The characters that boxes or scattered characters may be. By default, any.
    only: str = ""
    pdf_renderer: PdfRenderer = "pdfium"

    def __post_init__(self) -> None:
        for value, kind in ((self.layout, Layout), (self.pdf_renderer, PdfRenderer)):
            if value not in get_args(kind):
                raise DigitizeError(f"{value} is not one of {', '.join(get_args(kind))}")
        if self.only and self.layout == "page":
            raise DigitizeError("--only needs --layout boxes or scattered")
        if self.pdf_renderer == "poppler" and not shutil.which("pdftoppm"):
            raise DigitizeError(
                "Poppler is not installed: run `apt install poppler-utils` or "
                "`brew install poppler`, or leave out --pdf-renderer"
            )

    @property
    def model(self) -> str:
        return self.recognizer or DEFAULT_RECOGNIZERS[self.layout]


def parse_formats(text: str) -> tuple[str, ...]:
    names = set(text.lower().replace(",", " ").split())
    if unknown := names - set(FORMATS):
        raise DigitizeError(f"no format {min(unknown)}: choose from {', '.join(FORMATS)}")
    return tuple(name for name in FORMATS if name in names)
