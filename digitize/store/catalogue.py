"""The index's SQLite database: opening it, and keeping it true to the folder.

It is derived from `pages` alone, and is made again if it is deleted or damaged.
"""

import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from digitize.errors import DigitizeError
from digitize.store.folder import STATE, require_results
from digitize.store.survey import Survey, stamp, survey

#: The number changes with the schema, and with `folding.squeeze`.
HOME = Path(STATE, "index-1")
DATABASE = "catalogue.sqlite"
#: Seconds to wait while another process updates the index.
PATIENCE = 600
#: Documents in one transaction. A first indexing that is stopped keeps those that it finished.
BATCH = 4000
#: Bytes of changes that wait in memory. Once they spill to the disk, readers must wait.
CACHE = 48 * 2**20
#: Indexing more documents than this takes long enough to be worth a word.
LONG_WAIT = 10_000
_SCHEMA = """
begin immediate;
create table if not exists folders (path text primary key, changed) without rowid;
create table if not exists documents (
    id integer primary key autoincrement, folder unique, parent, stamp, version, damage,
    source, root, sha256, replaced, pages, failed, words, errors, unread,
    pages_copy, words_copy, fields_copy);
create index if not exists by_parent on documents (parent, folder);
create index if not exists by_hash on documents (sha256);
create index if not exists by_source on documents (source);
create index if not exists damaged on documents (damage) where damage is not null;
create index if not exists failed on documents (source) where failed;
create index if not exists by_pages_copy on documents (pages_copy);
create index if not exists by_words_copy on documents (words_copy);
create index if not exists by_fields_copy on documents (fields_copy);
create table if not exists pages (
    id integer primary key autoincrement, document, page, status, confidence, errors, unread,
    words, error);
create index if not exists by_document on pages (document, page);
create index if not exists by_errors on pages (errors);
create table if not exists texts (id integer primary key, text, raised);
create virtual table if not exists trigrams using fts5 (
    text, content = '', detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1');
insert into trigrams (trigrams, rank) values ('hashsize', 32000000);  -- Bytes gathered for a write.
create virtual table if not exists vocabulary using fts5vocab (trigrams, row);
create table if not exists copies (name primary key, view, pages, outdated);
pragma user_version = 1;
commit;
"""


class Catalogue:
    """Somebody who may not write to OUT reads its index, and works on a copy if that is behind."""

    def __init__(self, out: Path, resources: ExitStack) -> None:
        self.out, self.home, self._resources = out, out / HOME, resources
        with suppress(OSError):
            self.home.mkdir(parents=True, exist_ok=True)
        if not (self.home / DATABASE).exists() and not self._may_write():
            self.home = self._scratch()
        self.db = self._connect()

    @contextmanager
    def changing(self) -> Iterator[sqlite3.Connection]:
        self.make_writable()
        self.db.execute(f"pragma cache_size = -{CACHE // 1024}")
        self.db.execute("begin immediate")
        with self.db:
            yield self.db

    def make_writable(self) -> None:
        if not self._may_write():
            shared, self.home = self.db, self._scratch()
            self.db = self._connect()
            shared.backup(self.db)

    def update(self, thorough: bool) -> None:
        found = survey(self.out, self.db, thorough)
        if len(found.documents) > LONG_WAIT:
            logging.getLogger(__name__).warning("Indexing %d documents.", len(found.documents))
        for first in range(0, len(found.documents), BATCH):
            self._take_in(found.documents[first : first + BATCH], found)
        if found.folders and self._may_write():
            with self.changing() as db:
                db.executemany("replace into folders values (?, ?)", found.folders.items())
                db.execute("delete from folders where changed is null")
        if self.home == self.out / HOME:
            for note in found.notes:
                with suppress(OSError):
                    note.unlink()

    def _take_in(self, folders: list[str], found: Survey) -> None:
        from digitize.store.entries import Entries  # Arrow loads only if there is work for it.

        with self.changing() as db:
            entries = Entries(self.out, db)
            for folder in folders:
                entries.renew(folder, stamp(self.out, folder), folder in found.noted)
            entries.finish()

    def _may_write(self) -> bool:
        path = self.home / DATABASE
        return os.access(self.home, os.W_OK) and (os.access(path, os.W_OK) or not path.exists())

    def _scratch(self) -> Path:
        return Path(self._resources.enter_context(tempfile.TemporaryDirectory()))

    def _connect(self) -> sqlite3.Connection:
        db = self._resources.enter_context(closing(connect(self.home / DATABASE)))
        if not db.execute("pragma user_version").fetchone()[0]:
            db.executescript(_SCHEMA)
        return db


def connect(path: Path, patience: float = PATIENCE) -> sqlite3.Connection:
    return sqlite3.connect(path, patience, isolation_level=None, check_same_thread=False)


@contextmanager
def current(out: Path, thorough: bool = False) -> Iterator[Catalogue]:
    """The index as the folder now is."""
    require_results(out)
    out = out.absolute()
    with ExitStack() as resources:
        try:
            try:
                (catalogue := Catalogue(out, resources)).update(thorough)
            except sqlite3.DatabaseError as error:
                if not _discard_if_damaged(out, error, resources):
                    raise
                (catalogue := Catalogue(out, resources)).update(thorough)
            yield catalogue
        except sqlite3.DatabaseError as error:
            advice = "; try again" * _discard_if_damaged(out, error, resources)
            raise DigitizeError(f"cannot use the index in {out / HOME}: {error}{advice}") from error


def _discard_if_damaged(out: Path, error: sqlite3.DatabaseError, resources: ExitStack) -> bool:
    if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return False
    resources.close()
    shutil.rmtree(out / HOME, ignore_errors=True)
    return True
