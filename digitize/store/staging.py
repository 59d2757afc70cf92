"""Change a page's words, text and row together.

The three are made ready in a folder under state/pending, which appears whole. Publishing renames
them into place in one burst and removes that folder last, so after a kill it is simply done again.
"""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from digitize.atomic import TEMPORARY, create, move
from digitize.page import Page
from digitize.page.linking import link_pages
from digitize.page.table import words_table
from digitize.store import tables
from digitize.store.folder import held
from digitize.store.migration import upgraded_pages
from digitize.store.parquet import DamagedError, encode, encode_over, read_table
from digitize.store.paths import PENDING, Paths, lock_of
from digitize.store.tables import PageRow


def draft(paths: Paths, page: Page, row: PageRow) -> Path:
    """Write what would replace a page. This is the slow part, and needs no lock."""
    folder = paths.draft_path()
    words = encode_over(words_table(page, row.sha256), paths.words_path(row.page or 0))
    create(folder / "words", words)
    create(folder / "text", page.text.encode())
    create(folder / "row", encode(tables.pages_table([row])))
    return folder


def stage(paths: Paths, drafted: Path, number: int) -> None:
    """Under the document's lock: from now on, whoever publishes next takes this page in."""
    target = paths.out / PENDING / f"{paths.key}-{number}"
    shutil.rmtree(target, ignore_errors=True)
    move(drafted, target)


def publish(paths: Paths, offered: Iterable[PageRow] = (), link: bool = False) -> list[int]:
    """Under the document's lock: take in the staged pages, and rows of pages that had none.

    Returns the pages whose text somebody had edited, which is set aside.
    """
    folders = list((paths.out / PENDING).glob(f"{paths.key}-*"))
    staged = {folder: row for folder in folders if (row := _staged_row(folder))}
    offered, edited = list(offered), []
    if staged or offered or link:
        # A document may have been copied in from a folder of an earlier format.
        stored = upgraded_pages(stored_table(paths), paths.folder("words"))
        places = {number: place for place, number in enumerate(stored["page"].to_pylist())}
        for folder, row in staged.items():
            place, number = places.get(row.page), row.page or 0
            ours = row.text, None if place is None else stored["text"][place].as_py()
            is_waiting = (folder / "text").exists()
            if is_waiting and paths.set_aside(paths.text_path(number), row.sha256 or "", ours):
                edited.append(number)
        table = _merged(stored, list(staged.values()), offered)
        if (table := _linked(table) if link else table) is not stored:
            _replace(paths, table, staged)
    for folder in folders:
        shutil.rmtree(folder)
    return sorted(edited)


def publish_all(out: Path) -> None:
    """Take in the pages that a killed writer left staged."""
    for folder in (out / PENDING).glob("[!.]*"):
        if row := _staged_row(folder):
            for paths in (Paths(out, row.source), Paths(out, row.source, row.sha256)):
                if folder.name.startswith(paths.key):
                    with held(out, paths.lock):
                        publish(paths)


def discard_drafts(out: Path) -> None:
    """Only for a run that has yet to start its workers. Others draft under the lock."""
    for path in (out / PENDING).glob(TEMPORARY):
        with held(out, lock_of(path.name.removeprefix("."))):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)


def stored_table(paths: Paths) -> pa.Table:
    """A file that is missing or damaged has no rows, so its pages are read again."""
    try:
        return read_table(paths.pages_path)
    except (FileNotFoundError, DamagedError):
        return tables.pages_table([])


def _staged_row(folder: Path) -> PageRow | None:
    try:
        return tables.rows_from(read_table(folder / "row"))[0]
    except (FileNotFoundError, DamagedError):
        return None


def _merged(stored: pa.Table, staged: list[PageRow], offered: list[PageRow]) -> pa.Table:
    """The same table if nothing changes. Only a staged page takes the place of a good one."""
    numbers, statuses, hashes = (stored[name].to_pylist() for name in ("page", "status", "sha256"))
    new = {row.page: row for row in staged}
    good = {n for n, status in zip(numbers, statuses, strict=True) if status != "failed"} | set(new)
    for row in offered:
        if row.page not in good and (row.page or not good):
            new[row.page] = row
            if row.status != "failed":
                good.add(row.page)
    if not new:
        return stored
    if len(new) > 1:
        new.pop(None, None)
    latest = next(reversed(new.values()))

    def is_superseded(place: int) -> bool:
        # A failure of other bytes, or of the file as a whole, says nothing beside the new rows.
        outdated = hashes[place] != latest.sha256 or None in (numbers[place], latest.page)
        return numbers[place] in new or (statuses[place] == "failed" and outdated)

    dropped = set(filter(is_superseded, range(len(numbers))))
    return tables.spliced(stored, dropped, list(new.values()))


def _linked(table: pa.Table) -> pa.Table:
    rows = tables.rows_from(table)
    linked = list(link_pages(rows))
    return table if linked == rows else tables.pages_table(linked)


def _replace(paths: Paths, table: pa.Table, staged: dict[Path, PageRow]) -> None:
    create(ready := paths.draft_path(), encode_over(table, paths.pages_path))
    for folder, row in staged.items():
        for name, target in (("words", paths.words_path), ("text", paths.text_path)):
            with suppress(FileNotFoundError):  # It was moved before a kill.
                move(folder / name, target(row.page or 0))
    move(ready, paths.pages_path)
    paths.note_change()
