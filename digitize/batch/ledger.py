"""Which files are wholly done, so that a rerun need not hash them or open their results.

It is only a shortcut: without it, each file is hashed and compared with its rows.
"""

import sqlite3
from pathlib import Path

from digitize.batch.orders import Stamp
from digitize.store.folder import RESULT_TREES, STATE
from digitize.store.results import Results


class Ledger:
    def __init__(self, out: Path, conditions: str) -> None:
        """`conditions` is everything about the run that would call for other output."""
        self._conditions, path = conditions, out / STATE / "done.sqlite"
        try:
            self._open(path)
        except sqlite3.DatabaseError:
            path.unlink(missing_ok=True)
            self._open(path)

    def _open(self, path: Path) -> None:
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.execute("create table if not exists done (source text primary key, proof, pages)")

    def pages_done(self, results: Results, stamp: Stamp) -> int:
        query = "select proof, pages from done where source = ?"
        found = self._db.execute(query, (results.source,)).fetchone()
        return int(found[1]) if found and found[0] == self._proof(results, stamp) else 0

    def record(self, results: Results, stamp: Stamp, pages: int) -> None:
        entry = results.source, self._proof(results, stamp), pages
        self._db.execute("insert or replace into done values (?, ?, ?)", entry)

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def _proof(self, results: Results, stamp: Stamp) -> str:
        """A folder's time changes when a file in it is added, replaced or removed."""
        try:
            times = [results.folder(tree).stat().st_mtime_ns for tree in RESULT_TREES]
        except OSError:
            times = []
        return f"{self._conditions} {tuple(stamp)} {times}"
