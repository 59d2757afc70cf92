"""What earlier runs learnt: each file's hash, which files are done, and which failures are known.

Without it, each file is hashed and compared with its rows, and each failure is news once more.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from digitize.batch.files import Document, File
from digitize.batch.summary import Failure
from digitize.store.folder import STATE
from digitize.store.results import Results

_TABLES = """
drop table if exists done;
create table if not exists files (
    scans, path, stamp, sha256, source, pages, proof, primary key (scans, path)
) without rowid;
create table if not exists reported (scans, source, page, sha256);
"""


class Entry(NamedTuple):
    sha256: str | None = None
    #: How many pages it has, if all are read and their results are as they were left.
    pages_done: int = 0
    source: str = ""


class Ledger:
    """For one SCANS. One thread at a time may use it."""

    def __init__(self, out: Path, scans: str, conditions: str) -> None:
        """`conditions` is everything about the run that would call for other output."""
        self._out, self._scans, self._conditions = out, scans, conditions
        path = out / STATE / "done.sqlite"
        try:
            self._open(path)
        except sqlite3.DatabaseError:
            self._db.close()
            path.unlink(missing_ok=True)
            self._open(path)

    def _open(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        if self._db.execute("pragma quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError
        self._db.executescript(_TABLES)
        query = "select source, page, sha256 from reported where scans = ?"
        self._reported = set(self._db.execute(query, (self._scans,)))

    def look_up(self, file: File) -> Entry:
        query = (
            "select sha256, source, pages, proof from files where (scans, path, stamp) = (?, ?, ?)"
        )
        if not (found := self._db.execute(query, self._key(file)).fetchone()):
            return Entry()
        sha256, source, pages, proof = found
        is_done = proof and proof == f"{self._conditions} {Results(self._out, source).stamp()}"
        return Entry(sha256, pages if is_done else 0, source)

    def record(self, document: Document, results_stamp: str | None = None) -> None:
        """With the stamp of its results, it is done."""
        proof = results_stamp and f"{self._conditions} {results_stamp}"
        entry = document.file.origin.sha256, document.source, document.pages, proof
        self._db.execute(
            "insert or replace into files values (?, ?, ?, ?, ?, ?, ?)",
            (*self._key(document.file), *entry),
        )

    def forget_unfinished(self) -> Iterator[tuple[str, str]]:
        """The source and hash of each file that a run began, and that has since gone."""
        query = "select path, source, sha256 from files where scans = ? and proof is null"
        for path, source, sha256 in self._db.execute(query, (self._scans,)).fetchall():
            if not os.path.lexists(path):
                yield source, sha256
                self._db.execute(
                    "delete from files where (scans, path) = (?, ?)", (self._scans, path)
                )

    def was_reported(self, source: str, page: int | None, sha256: str | None) -> bool:
        return (source, page, sha256) in self._reported

    def record_reported(self, failures: Iterable[Failure]) -> None:
        self._db.execute("delete from reported where scans = ?", (self._scans,))
        entries = ((self._scans, f.source, f.page, f.sha256) for f in failures)
        self._db.executemany("insert into reported values (?, ?, ?, ?)", entries)

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def _key(self, file: File) -> tuple[str, bytes, str]:
        return self._scans, os.fsencode(file.path), str(tuple(file.stamp))
