"""`digitize.read`: pages from a file or an image, with no Prefect and no files written."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from digitize.api.engines import PageReader, engine_for
from digitize.api.pages import read_page
from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest.documents import load_scan, open_document
from digitize.ingest.failures import blaming_the_file
from digitize.ingest.images import scan_of
from digitize.ingest.names import source_name
from digitize.ingest.scan import Scan, check_size
from digitize.page import Page
from digitize.page.linking import link_pages
from digitize.settings import Layout, PdfRenderer, Settings


def read(
    source: str | os.PathLike[str] | Image.Image | Array,
    *,
    recognizer: str | os.PathLike[str] | None = None,
    layout: Layout = Settings.layout,
    only: str = "",
    pdf_renderer: PdfRenderer = Settings.pdf_renderer,
) -> Iterator[Page]:
    """Yield each page of a file, or the one page of a Pillow image or a grey or RGB array.

    A file or page that cannot be read gives a page whose `status` is "failed".
    """
    model = os.fspath(recognizer) if recognizer else None
    engine = engine_for(
        Settings(recognizer=model, layout=layout, only=only, pdf_renderer=pdf_renderer)
    )
    if isinstance(source, Image.Image | np.ndarray):
        yield _read_image(source, engine)
    else:
        yield from link_pages(_read_file(source, engine, pdf_renderer), ahead=0)


def _read_file(
    source: str | os.PathLike[str], engine: PageReader, pdf_renderer: PdfRenderer
) -> Iterator[Page]:
    path, name = Path(source).absolute(), source_name(os.fspath(source))
    try:
        document = open_document(path, pdf_renderer)
    except UnreadableError as error:
        yield Page(name, None, "failed", error=str(error))
        return
    with closing(document):
        for index in range(len(document)):
            try:
                page = replace(
                    read_page(document, index, engine, name),
                    scan=partial(_pixels, path, index, pdf_renderer),
                )
            except UnreadableError as error:
                page = Page(name, index + 1, "failed", error=str(error))
            yield page


def _read_image(source: Image.Image | Array, engine: PageReader) -> Page:
    try:
        with blaming_the_file("the image could not be read"):
            page = engine.read(_scan(source), "", 1)
    except UnreadableError as error:
        return Page("", 1, "failed", error=str(error))
    return replace(page, scan=lambda: _scan(source).pixels)


def _pixels(path: Path, index: int, pdf_renderer: PdfRenderer) -> Array:
    return load_scan(path, index, pdf_renderer).pixels


def _scan(source: Image.Image | Array) -> Scan:
    if isinstance(source, Image.Image):
        return scan_of(source)
    if source.ndim not in (2, 3) or np.atleast_3d(source).shape[2] > 4:
        raise UnreadableError(f"an array of shape {source.shape} is not a grey or colour image")
    check_size(source.shape[1], source.shape[0])
    samples = np.atleast_3d(source)
    if source.dtype == np.uint8:
        return scan_of(Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples))
    return scan_of(Image.fromarray(samples[..., :3].mean(axis=2, dtype=np.float32)))
