"""`digitize.read`: pages from a file or an image, with no Prefect and no files written."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from digitize.api.engines import engine_for
from digitize.arrays import Array
from digitize.errors import UnreadableError
from digitize.ingest.documents import load_scan, open_document
from digitize.ingest.images import scan_of
from digitize.ingest.names import source_name
from digitize.ingest.scan import check_size
from digitize.page import Page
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
        image = source if isinstance(source, Image.Image) else _as_image(source)
        check_size(*image.size)
        yield replace(engine.read(scan_of(image), "", 1), scan=lambda: scan_of(image).pixels)
        return
    path, name = Path(source).absolute(), source_name(os.fspath(source))
    try:
        document = open_document(path, pdf_renderer)
    except UnreadableError as error:
        yield Page(name, None, "failed", error=str(error))
        return
    with closing(document):
        for index in range(len(document)):
            try:
                page = engine.read(document.scan(index), name, index + 1)
            except UnreadableError as error:
                yield Page(name, index + 1, "failed", error=str(error))
            else:
                yield replace(page, scan=partial(_pixels, path, index, pdf_renderer))


def _pixels(path: Path, index: int, pdf_renderer: PdfRenderer) -> Array:
    return load_scan(path, index, pdf_renderer).pixels


def _as_image(array: Array) -> Image.Image:
    if array.dtype in (np.uint8, bool):
        return Image.fromarray(array)
    return Image.fromarray(np.atleast_3d(array)[..., :3].mean(axis=2, dtype=np.float32))
