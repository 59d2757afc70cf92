"""The exports that are a folder, with files for each page."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.errors import UnreadableError
from digitize.export.images import Images
from digitize.export.markup.alto import alto
from digitize.export.markup.hocr import hocr
from digitize.export.markup.layout import Layout, layouts_of
from digitize.export.markup.mets import Mets
from digitize.export.volume import Volume
from digitize.ingest.failures import blaming_the_file
from digitize.page import Page
from digitize.settings import IMAGES
from digitize.store.paths import UNFINISHED
from digitize.store.tables import Origin


def write_alto(volume: Volume) -> None:
    _write_pages(volume, "alto", alto, "xml")


def write_hocr(volume: Volume) -> None:
    _write_pages(volume, "hocr", hocr, "hocr")


def write_mets(volume: Volume) -> None:
    folder, mets = volume.results.folder("mets"), Mets(volume)
    rows = {row.page: row for row in volume.rows}
    with _filling(folder), Images(volume) as images:
        for layout in layouts_of(volume.pages(), volume.hyphens):
            page, image, text = layout.page, None, None
            if page.status != "failed":
                image = images.existing(page, folder) or _new_image(images, page, folder)
                text = folder / f"{page.number:04}.xml"
                _renew(text, alto(layout, rows[page.number], image.name))
            mets.add(layout, image, text)
        _renew(folder / "mets.xml", mets.text())


def _write_pages(
    volume: Volume, kind: str, markup: Callable[[Layout, Origin, str], str], ending: str
) -> None:
    """The text is written even where the page's image cannot be, and then names the scan."""
    folder, shared = volume.results.folder(kind), volume.results.folder(IMAGES)
    rows, trouble = {row.page: row for row in volume.rows}, None
    with _filling(folder), Images(volume) as images:
        for layout in layouts_of(volume.pages(), volume.hyphens):
            if (page := layout.page).status == "failed":
                continue
            image = images.existing(page, shared)
            try:
                image = image or (_new_image(images, page, shared) if volume.has_scan else None)
            except UnreadableError as error:
                trouble = trouble or error
            name = Path(os.path.relpath(image, folder)).as_posix() if image else page.source
            text = markup(layout, rows[page.number], name)
            _renew(folder / f"{page.number:04}.{ending}", text)
        if trouble:
            raise trouble


def _renew(path: Path, text: str) -> None:
    """One correction must not send every page of a book to the disk again."""
    if not path.exists() or path.read_bytes() != text.encode():
        write_bytes(path, text.encode())


def _new_image(images: Images, page: Page, folder: Path) -> Path:
    with blaming_the_file(f"the image of page {page.number} could not be written"):
        return images.write(page, folder)


@contextmanager
def _filling(folder: Path) -> Iterator[None]:
    """The folder counts as out of date until all of it is written."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / UNFINISHED).touch()
    yield
    (folder / UNFINISHED).unlink(missing_ok=True)
