"""One document's results: reading them, and writing them beside other writers."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from digitize.atomic import TEMPORARY, remove
from digitize.errors import UnreadableError
from digitize.page import Page
from digitize.page.linking import link_pages
from digitize.page.table import words_table
from digitize.settings import FORMATS
from digitize.store import staging, tables
from digitize.store.folder import RESULT_TREES, held, require_results
from digitize.store.parquet import DamagedError, encode, read_table
from digitize.store.paths import PAGES_FILE, UNFINISHED, Paths, is_cut
from digitize.store.tables import Origin, PageRow

Change = Callable[[Page], Page]


class Written(NamedTuple):
    row: PageRow
    edit_set_aside: bool


class Results(Paths):
    def exist(self) -> bool:
        return any(_status(self.place(tree)) for tree in RESULT_TREES)

    def rows(self) -> list[PageRow]:
        """A file that is missing or damaged has none, so its pages are read again."""
        return tables.rows_from(staging.stored_table(self))

    def row(self, number: int) -> PageRow | None:
        return next(self.rows_of([number]), None)

    def rows_of(self, numbers: Iterable[int]) -> Iterator[PageRow]:
        stored, wanted = staging.stored_table(self), set(numbers)
        for place, number in enumerate(stored["page"].to_pylist()):
            if number in wanted:
                yield from tables.rows_from(stored.slice(place, 1))

    def page(self, row: PageRow) -> Page:
        return tables.page_from(row, self.words(row))

    def words(self, row: PageRow) -> pa.Table | None:
        try:
            return read_table(self.words_path(row.page or 0)) if row.status == "ok" else None
        except (FileNotFoundError, DamagedError) as error:
            raise UnreadableError(
                f"the words of page {row.page} are missing or damaged: run again"
            ) from error

    def is_whole(self, row: PageRow) -> bool:
        """Whether the page's words are those of its row, and its text is not cut short."""
        text = row.text or ""
        try:
            found = self.text_path(row.page or 0).read_bytes()
            words = read_table(self.words_path(row.page or 0))["text"].to_pylist()
        except (FileNotFoundError, DamagedError):
            return False
        return " ".join(words).split() == text.split() and not is_cut(found, text.encode())

    def stamp(self) -> str:
        """Changes when any result file is added, replaced, cut short or removed."""
        found = [
            (entry.name, status.st_size, status.st_mtime_ns)
            for tree in RESULT_TREES
            for entry in sorted(self.entries(tree), key=lambda entry: entry.name)
            if not entry.name.startswith(".") and (status := _status(entry.path))
        ]
        return hashlib.sha256(repr(found).encode()).hexdigest()[:24]

    def outdated_exports(self, wanted: Collection[str]) -> list[str]:
        """The formats that are older than the rows, or are wanted and missing."""

        def changed(path: Path) -> int:
            if not (status := _status(path)):
                return 0
            return 1 if (path / UNFINISHED).exists() else status.st_mtime_ns

        kinds = [k for k in FORMATS if k in wanted or os.access(f"{self.base}/{k}", os.F_OK)]
        made = {kind: changed(self.export(kind)) for kind in kinds}
        rows = changed(self.pages_path) if made else 0
        return [kind for kind, time in made.items() if time < rows and (time or kind in wanted)]

    def resume(self, sha256: str | None, count: int) -> list[PageRow]:
        """The good rows. Removes what a killed run left: temporary files, and pages with no row."""
        if not self.exist():
            return []
        with held(self.out, self.lock):
            staging.publish(self)
            rows = [row for row in self.rows() if row.status != "failed"]
            if sha256:
                self._clear_unrecorded(sha256, {row.page or 0 for row in rows}, count)
        return rows

    def put(
        self,
        page: Page,
        origin: Origin,
        seconds: float = 0.0,
        again: bool = False,
        amend: Change = lambda page: page,
    ) -> Written:
        """Write a page that was just read. It counts once its row is given to `commit`.

        A page that is read `again` is only staged, so that its words never lie under the old row.
        """
        number = page.number or 0
        if not again:
            page = amend(page)
            row, text_path = tables.page_row(page, origin, seconds), self.text_path(number)
            edited = self.set_aside(text_path, origin.sha256 or "", (row.text,))
            # The run flushes these as it ends. If the power fails first, the page is read again.
            words = encode(words_table(page, origin.sha256))
            self.write(self.words_path(number), words, flush=False)
            self.write(text_path, (row.text or "").encode(), flush=False)
            return Written(row, edited)
        while True:
            before, amended = _identity(self.words_path(number)), amend(page)
            row = tables.page_row(amended, origin, seconds)
            drafted = staging.draft(self, amended, row)
            with held(self.out, self.lock):
                if _identity(self.words_path(number)) == before:
                    staging.stage(self, drafted, number)
                    return Written(row, False)
            shutil.rmtree(drafted)  # It was corrected meanwhile.

    def commit(self, rows: Iterable[PageRow], link: bool = False) -> list[int]:
        """Record new rows and publish staged pages. Returns those whose edits were set aside.

        With `link`, the document is complete, and its pages' regions are settled by each other.
        """
        rows = sorted(rows, key=lambda row: row.page or 0)
        is_plain = len(rows) == 1 or (rows and rows[0].page)  # No whole-file failure beside pages.
        if is_plain and not self.pages_path.exists():  # Nobody else can be writing to it.
            table = tables.pages_table(list(link_pages(rows)) if link else rows)
            self.write(self.pages_path, encode(table), flush=False)
            return []
        with held(self.out, self.lock):
            return staging.publish(self, rows, link)

    def revise(
        self, numbers: Iterable[int], change: Change, sha256: str | None = None
    ) -> dict[int, Page]:
        """Change stored pages, even during a run. Those that have no good row are left out."""
        revised = {}
        with held(self.out, self.lock):
            staging.publish(self)
            for row in self.rows_of(numbers):
                if row.page and row.status != "failed" and sha256 in (None, row.sha256):
                    revised[row.page] = page = change(stored := self.page(row))
                    if page != stored:
                        drafted = staging.draft(self, page, tables.revised_row(row, page))
                        staging.stage(self, drafted, row.page)
            staging.publish(self)
        return revised

    def _clear_unrecorded(self, sha256: str, recorded: set[int], count: int) -> None:
        for tree in RESULT_TREES:
            for path in self.files(tree):
                number = int(path.stem) if path.stem.isdecimal() else None
                if path.match(TEMPORARY):
                    remove(path)
                elif number and number not in recorded and (tree == "words" or number > count):
                    if tree == "text":
                        self.set_aside(path, sha256)
                    remove(path)


def documents(
    out: Path, on_damage: Callable[[str], object] = lambda _: None
) -> Iterator[tuple[Results, list[PageRow]]]:
    """Every current document of an output folder, in order of name."""
    require_results(out)
    for folder, folders, files in os.walk(out / "pages"):
        folders.sort()
        if PAGES_FILE in files:
            try:
                if rows := tables.rows_from(read_table(Path(folder, PAGES_FILE))):
                    yield Results(out, rows[0].source), rows
            except DamagedError as error:
                on_damage(str(error))
            except FileNotFoundError:  # A run has just moved it.
                continue


def _status(path: Path | str) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None


def _identity(path: Path) -> tuple[int, int, int] | None:
    status = _status(path)
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)
