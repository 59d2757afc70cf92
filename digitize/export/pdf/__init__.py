"""Searchable PDF: the original, changed as little as can be, with our text invisible on it."""

import io
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium

from digitize import script
from digitize.atomic import replacing
from digitize.errors import UnreadableError
from digitize.export.pdf import claims
from digitize.export.pdf.from_images import wrap_image
from digitize.export.pdf.muting import Muter, fonts_of
from digitize.export.pdf.textlayer import TextLayer
from digitize.ingest.failures import blaming_the_file
from digitize.ingest.formats import identify
from digitize.ingest.pdf_opening import open_both
from digitize.ingest.pdf_shown import is_invisible
from digitize.page import Line, Page

#: Text that is right may copy out with this share of its words split, as at a raised mark.
MOST_SPLIT = 0.03
_FAILURE = "the PDF could not be rebuilt"
#: What PDFium gives for a hyphen that ends a line.
_LINE_END_HYPHENS = str.maketrans(dict.fromkeys("\x02\ufffe", "- "))


def write_searchable(original: Path, pages: Iterable[Page], target: Path) -> None:
    """A page that is not among `pages`, as one that failed, stays as it was."""
    with ExitStack() as stack:
        with blaming_the_file(_FAILURE):
            pdf, viewer = _open(original, stack)
            changed = _add_text(pdf, viewer, pages)
        with replacing(target) as temporary:
            if viewer is not None and not changed:  # So its signature and claims still hold.
                shutil.copyfile(original, temporary)
                return
            try:
                with temporary.open("wb") as output:
                    # True keeps the passwords and restrictions, without our knowing the owner's.
                    pdf.save(output, encryption=pdf.is_encrypted, fix_metadata_version=False)
            except pikepdf.PdfError as error:
                raise UnreadableError(f"{_FAILURE}: {error}") from error


def _open(original: Path, stack: ExitStack) -> tuple[pikepdf.Pdf, pdfium.PdfDocument | None]:
    """The document to change, and, if it was a PDF already, what a viewer makes of it."""
    if identify(original)[0] != "PDF":
        return stack.enter_context(pikepdf.open(wrap_image(original))), None
    viewer, pdf = open_both(original, stack)
    if pdf is None:
        viewer.save(repaired := io.BytesIO())
        pdf = stack.enter_context(pikepdf.open(repaired))
    return pdf, viewer


def _sheets(pdf: pikepdf.Pdf, viewer: pdfium.PdfDocument | None) -> dict[int, pikepdf.Page]:
    """By the viewer's index. qpdf leaves out a page that is lost, where PDFium fails it."""
    if viewer is None or len(viewer) == len(pdf.pages):
        return dict(enumerate(pdf.pages))
    size = pdfium.raw.FS_SIZEF()
    whole = [n for n in range(len(viewer)) if pdfium.raw.FPDF_GetPageSizeByIndexF(viewer, n, size)]
    if len(whole) != len(pdf.pages):
        raise UnreadableError(f"{_FAILURE}: its list of pages is damaged")
    pdf.Root.Pages.Count = len(whole)
    return dict(zip(whole, pdf.pages, strict=True))


def _add_text(pdf: pikepdf.Pdf, viewer: pdfium.PdfDocument | None, pages: Iterable[Page]) -> bool:
    """Whether anything had to change."""
    layer, muter, sheets = TextLayer(pdf), Muter(pdf), _sheets(pdf, viewer)
    added = muted = kept = False
    for page in pages:
        index = (page.number or 1) - 1
        sheet, lines = sheets[index], page.lines
        if viewer is not None and next(fonts_of(sheet.obj), None) is not None:
            with closing(viewer[index]) as seen:
                own = _own_text(seen)
                if own and (rest := _beyond(own, lines)) is not None:
                    lines, kept = rest, True
                elif own:
                    texts = seen.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT])
                    muter.mute(sheet.obj, remove=all(map(is_invisible, texts)))
                    muted = True
        if lines:
            layer.add(sheet, replace(page, lines=lines))
            added = True
    if added:
        layer.font.finish()
    if muted:
        muter.finish()
    if muted or (added and not kept):
        claims.withdraw_tags(pdf)
    if added or muted:
        claims.withdraw_conformance(pdf)
        claims.withdraw_signatures(pdf)
    return added or muted


def _own_text(page: pdfium.PdfPage) -> list[str]:
    with closing(page.get_textpage()) as text:
        words: list[str] = text.get_text_range().translate(_LINE_END_HYPHENS).split()
    return words


def _beyond(own: list[str], lines: tuple[Line, ...]) -> tuple[Line, ...] | None:
    """If the page's own text copies out as whole lines of ours and no more, the other lines."""
    taken = [word.text for line in lines if _is_own(line) for word in line.words]
    if _letters(own) != _letters(taken) or abs(len(own) - len(taken)) > MOST_SPLIT * len(taken):
        return None
    return tuple(line for line in lines if not _is_own(line))


def _is_own(line: Line) -> bool:
    return all(word.origin == "pdf" for word in line.words)


def _letters(words: list[str]) -> Counter[str]:
    return Counter(unicodedata.normalize("NFKD", script.respell("".join(words))))
