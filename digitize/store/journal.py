"""OUT/corrections: every edit of each page, and the reading to which they are applied.

SHA256/0001.json             the page's edits, oldest first. None is ever removed
SHA256/0001-SETTINGS.read    the page as it was read with these settings
SHA256.json                  what the first release stored. It is only read
pending/SHA256-1             the page's results or exports may not show its edits yet
done/SHA256-1                the page is marked as done, so that progress needs no file opened
pixels/                      see `following`
"""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import pyarrow as pa

from digitize.atomic import write_bytes
from digitize.errors import UnreadableError
from digitize.page import Page
from digitize.page.table import words_table
from digitize.store import tables
from digitize.store.edits import BadEditError, Edit, PageId, edits_as_json, is_done, read_edits
from digitize.store.parquet import DamagedError, encode, read_table
from digitize.store.tables import Origin

CORRECTIONS = "corrections"
Mark = Literal["pending", "done"]


@dataclass(frozen=True)
class Journal:
    out: Path
    page: PageId

    @property
    def path(self) -> Path:
        return self.out / CORRECTIONS / self.page.sha256 / f"{self.page.number:04}.json"

    @property
    def pending(self) -> Path:
        return self._mark("pending")

    def edits(self) -> list[Edit]:
        try:
            with suppress(FileNotFoundError):
                return read_edits(self.path).get(self.page, [])
            return list(_of_format_1(self.path.parent.with_suffix(".json")).get(self.page, []))
        except BadEditError as error:  # Its page fails, rather than go without its corrections.
            raise UnreadableError(f"{error}: restore it or move it away") from error

    def write(self, edits: list[Edit]) -> None:
        """The caller holds the lock, and `edits` begins with those that are stored."""
        write_bytes(self.path, edits_as_json(self.page, edits))
        self.mark_if_done(edits)

    def mark_if_done(self, edits: list[Edit]) -> None:
        if not is_done(edits):
            self._mark("done").unlink(missing_ok=True)
        elif not self._mark("done").exists():
            write_bytes(self._mark("done"), b"")

    def reading(self, origin: Origin) -> Page | None:
        try:
            table = read_table(self._reading_path(origin))
        except (FileNotFoundError, DamagedError):
            return None
        words = pa.Table.from_struct_array(table["words"].combine_chunks().flatten())
        return replace(tables.page_from(tables.rows_from(table)[0], words), source=origin.source)

    def keep_reading(self, page: Page, origin: Origin) -> None:
        words = words_table(page, None).to_struct_array().combine_chunks()
        row = tables.pages_table([tables.page_row(page, origin)])
        table = row.append_column("words", pa.ListArray.from_arrays([0, len(words)], words))
        write_bytes(self._reading_path(origin), encode(table))

    def _mark(self, kind: Mark) -> Path:
        return self.out / CORRECTIONS / kind / f"{self.page.sha256}-{self.page.number}"

    def _reading_path(self, origin: Origin) -> Path:
        return self.path.with_name(f"{self.path.stem}-{origin.settings}.read")


def corrected_pages(out: Path, sha256: str) -> set[int]:
    if not os.access(f"{out}/{CORRECTIONS}", os.F_OK):  # Every document of a run asks.
        return set()
    folder = out / CORRECTIONS / sha256
    numbers = {int(path.stem) for path in folder.glob("*.json") if path.stem.isdecimal()}
    with suppress(BadEditError):  # Each of its pages says so when it is opened.
        numbers |= {page.number for page in _of_format_1(folder.with_suffix(".json"))}
    return numbers


def marked(out: Path, kind: Mark) -> dict[str, list[int]]:
    """The numbers of the pages that have this mark, by their scan's hash."""
    pages: dict[str, list[int]] = {}
    with suppress(FileNotFoundError):
        for name in os.listdir(out / CORRECTIONS / kind):  # noqa: PTH208
            sha256, _, number = name.partition("-")
            if number.isdecimal():
                pages.setdefault(sha256, []).append(int(number))
    return pages


def _of_format_1(path: Path) -> dict[PageId, list[Edit]]:
    try:
        return _parsed(path, path.stat().st_mtime_ns)
    except FileNotFoundError:
        return {}


@lru_cache(maxsize=4)
def _parsed(path: Path, _changed: int) -> dict[PageId, list[Edit]]:
    """The first release stored a box before it checked it, and could then never apply it."""
    return read_edits(path, skip_bad=True)
