"""Find the documents that the index may have wrong, without opening any.

Looking at each of 100,000 documents takes longer than a search may. So in a large archive only the
folders that hold documents are looked at, which shows those that came or went, and writers leave a
note of any that they change.
"""

import os
import time
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from digitize.store.paths import CHANGED, PAGES_FILE

#: Up to so many documents, each is looked at every time.
SMALL_ARCHIVE = 2000
#: Nanoseconds. A folder that changed this recently could change again and keep its time.
FRESH = 2 * 10**9


class Survey(NamedTuple):
    #: The folders, under OUT, of documents that are new, changed or gone.
    documents: list[str]
    #: Those that a writer has noted. They are read even if they look the same.
    noted: set[str]
    notes: list[Path]
    #: New times of the folders that hold documents. None, where one is no longer such a folder.
    folders: dict[str, int | None]


def survey(out: Path, db: Connection, thorough: bool) -> Survey:
    notes = _notes(out)
    noted = set(notes.values())
    few = not db.execute("select 1 from documents limit 1 offset ?", [SMALL_ARCHIVE]).fetchone()
    changed, thorough = set(noted), thorough or few
    if thorough:
        stamps = db.execute("select folder, stamp from documents").fetchall()
        changed.update(folder for folder, known in stamps if stamp(out, folder) != known)
    known = dict(db.execute("select path, changed from folders").fetchall())
    folders: dict[str, int | None] = {}
    waiting = list(seen := {"pages", "replaced", *known, *changed})
    for folder in waiting:
        modified = _time(f"{out}/{folder}")
        if not thorough and modified and modified == known.get(folder):
            continue
        inner, is_document = _listing(out, folder)
        indexed = db.execute("select folder from documents where parent = ?", [folder]).fetchall()
        documents = {name for (name,) in indexed}
        changed |= documents - inner
        new = inner - documents - seen
        waiting += new
        seen |= new
        if is_document:
            changed.add(folder)
        if modified is None or (is_document and not inner):
            modified = None
        elif abs(time.time_ns() - modified) < FRESH:
            modified = 0
        if modified != known.get(folder):
            folders[folder] = modified
    return Survey(sorted(changed), noted, list(notes), folders)


def stamp(out: Path, folder: str) -> str | None:
    """Changes when the document's rows or words do. None if it has no rows."""
    try:
        rows = os.stat(f"{out}/{folder}/{PAGES_FILE}")  # noqa: PTH116  pathlib is thrice as slow.
    except (FileNotFoundError, NotADirectoryError):
        return None
    times = _time(f"{out}/{folder}"), _time(f"{out}/{words_folder(folder)}")
    return f"{rows.st_size} {rows.st_mtime_ns} {times[0]} {times[1]}"


def words_folder(folder: str) -> str:
    return folder.replace("pages/", "words/", 1)


def _notes(out: Path) -> dict[Path, str]:
    notes = {}
    for note in (out / CHANGED).glob("[!.]*"):
        try:
            notes[note] = note.read_text("utf-8", "replace") or "pages"
        except FileNotFoundError:  # Another search has dealt with it.
            continue
    return notes


def _time(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None


def _listing(out: Path, folder: str) -> tuple[set[str], bool]:
    """The folders in one that may lead to documents, and whether it is a document's own."""
    try:
        with os.scandir(f"{out}/{folder}") as entries:
            is_folder = {entry.name: entry.is_dir() for entry in entries}
    except (FileNotFoundError, NotADirectoryError):
        return set(), False
    names = [name for name in is_folder if is_folder[name]]
    if folder.rpartition("/")[0] == "replaced":
        names = [name for name in names if name == "pages"]
    return {f"{folder}/{name}" for name in names}, is_folder.get(PAGES_FILE) is False
