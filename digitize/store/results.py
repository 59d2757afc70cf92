"""An output folder: where each result lives, and how it is replaced without loss."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import pyarrow as pa

from digitize.atomic import TEMPORARY, write_bytes
from digitize.errors import UnreadableError
from digitize.ingest.names import stored_path
from digitize.page import Page
from digitize.page.table import words_table
from digitize.settings import FORMATS
from digitize.store import tables
from digitize.store.folder import RESULT_TREES, require_results
from digitize.store.tables import PageRow

PAGES_FILE = "pages.parquet"
#: Marks a folder of exports until all its pages are written.
UNFINISHED = ".unfinished"


@dataclass(frozen=True)
class Results:
    """One document's files in an output folder."""

    out: Path
    source: str
    #: The document's hash, if its name has since been reused.
    retired: str | None = None

    @cached_property
    def _stored(self) -> PurePosixPath:
        return stored_path(self.source)

    @cached_property
    def _base(self) -> Path:
        return self.out / "replaced" / self.retired if self.retired else self.out

    def folder(self, tree: str) -> Path:
        return self._base / tree / self._stored

    @property
    def pages_path(self) -> Path:
        return self.folder("pages") / PAGES_FILE

    def text_path(self, number: int) -> Path:
        return self.folder("text") / f"{number:04}.txt"

    def words_path(self, number: int) -> Path:
        return self.folder("words") / f"{number:04}.parquet"

    def whole(self, kind: str) -> Path:
        """An export of the whole document."""
        return self._base / kind / stored_path(f"{self.source}.{kind}")

    def outdated_exports(self, wanted: Iterable[str]) -> list[str]:
        """The formats that are older than the rows, or are wanted and missing."""

        def changed(path: Path) -> int:
            if not path.exists():
                return 0
            return 1 if (path / UNFINISHED).exists() else path.stat().st_mtime_ns

        made = {
            k: changed(self.whole(k) if k in ("pdf", "txt") else self.folder(k)) for k in FORMATS
        }
        rows = changed(self.pages_path)
        return [kind for kind, time in made.items() if time < rows and (time or kind in wanted)]

    def rows(self) -> list[PageRow]:
        """A file that is missing or damaged has none, so its pages are read again."""
        return read_rows(self.pages_path)

    def write_rows(self, rows: Iterable[PageRow]) -> None:
        ordered = sorted(rows, key=lambda row: row.page or 0)
        tables.write_table(tables.pages_table(ordered), self.pages_path)

    def exist(self) -> bool:
        return any(self.folder(tree).exists() for tree in RESULT_TREES)

    def has_page(self, number: int) -> bool:
        return self.text_path(number).exists() and self.words_path(number).exists()

    def page(self, row: PageRow) -> Page:
        try:
            words = (
                tables.read_table(self.words_path(row.page or 0)) if row.status == "ok" else None
            )
        except (FileNotFoundError, pa.ArrowInvalid) as error:
            raise UnreadableError(
                f"the words of page {row.page} are missing or damaged: run again"
            ) from error
        return tables.page_from(row, words)

    def write_page(self, page: Page, sha256: str, ours: str | None) -> bool:
        """Write a page's text and words. True if a user's edit had to be set aside first.

        `ours` is the text that was last written for it.
        """
        number, text = page.number or 0, page.text
        edited = self._set_aside(self.text_path(number), sha256, (text, ours))
        tables.write_table(words_table(page, sha256), self.words_path(number))
        write_bytes(self.text_path(number), text.encode())
        return edited

    def retire(self, sha256: str) -> None:
        """Move everything to replaced/SHA256. The rows go last, so that a cut-off move resumes."""
        retired = Results(self.out, self.source, sha256)
        moves = [(self.whole(kind), retired.whole(kind)) for kind in ("pdf", "txt")]
        for tree in ("hocr", "alto", *RESULT_TREES):
            moves += [(path, retired.folder(tree) / path.name) for path in self._files(tree)]
        for path, target in moves:
            if path.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                if path.parent == self.folder("text"):  # It may have been retired once before.
                    self._set_aside(target, sha256, (path.read_bytes().decode("utf-8", "replace"),))
                path.replace(target)

    def clear_unrecorded(self, sha256: str, recorded: set[int], count: int) -> None:
        """Remove what a killed run left: temporary files, and pages that have no row."""
        for tree in RESULT_TREES:
            for path in self._files(tree):
                number = int(path.stem) if path.stem.isdecimal() else None
                if path.match(TEMPORARY):
                    path.unlink()
                elif number and number not in recorded and (tree == "words" or number > count):
                    if tree == "text":
                        self._set_aside(path, sha256, ())
                    path.unlink()

    def _files(self, tree: str) -> list[Path]:
        try:
            return [Path(entry.path) for entry in os.scandir(self.folder(tree)) if entry.is_file()]
        except FileNotFoundError:
            return []

    def _set_aside(self, path: Path, sha256: str, expected: Iterable[str | None]) -> bool:
        with suppress(FileNotFoundError):
            found = path.read_bytes()
            if all(text is None or text.encode() != found for text in expected):
                name = f"{path.stem}.{hashlib.sha256(found).hexdigest()[:8]}.txt"
                write_bytes(self.out / "replaced" / sha256 / "edited" / self._stored / name, found)
                return True
        return False


def read_rows(path: Path) -> list[PageRow]:
    try:
        return tables.rows_from(tables.read_table(path))
    except (FileNotFoundError, pa.ArrowInvalid):
        return []


def documents(out: Path) -> Iterator[tuple[Results, list[PageRow]]]:
    """Every current document of an output folder, in order of name."""
    require_results(out)
    for folder, folders, files in os.walk(out / "pages"):
        folders.sort()
        if PAGES_FILE in files and (rows := read_rows(Path(folder, PAGES_FILE))):
            yield Results(out, rows[0].source), rows
