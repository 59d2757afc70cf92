"""Put documents' rows into the index, and take them out."""

import json
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from digitize.store import tables
from digitize.store.folding import fold, readings, squeeze
from digitize.store.parquet import DamagedError, read_table
from digitize.store.paths import PAGES_FILE

_COLUMNS = ["source", "root", "sha256", "page", "status", "error", "text", "confidence", "unread"]
#: Follows each text, so that its last characters begin trigrams too.
_END = "  "


class _Entry(NamedTuple):
    page: int | None
    status: str
    confidence: float | None
    errors: float
    unread: float
    words: int
    error: str | None
    text: str
    #: As JSON.
    raised: str


class Entries:
    """For one transaction."""

    def __init__(self, out: Path, db: Connection) -> None:
        self._out, self._db = out, db
        self._texts: list[tuple[int, str]] = []

    def renew(self, folder: str, stamp: str | None, is_noted: bool) -> None:
        db = self._db
        known = db.execute(
            "select id, stamp, pages_copy, words_copy, fields_copy from documents where folder = ?",
            [folder],
        ).fetchone()
        if stamp == (known and known[1]) and not (known and is_noted):
            return
        rows, entries, damage = [], [], None
        try:
            table = read_table(f"{self._out}/{folder}/{PAGES_FILE}", _COLUMNS)
            rows = table.to_pylist()
            entries = list(_entries(rows, tables.raised_in(table)))
        except DamagedError as error:
            damage = str(error).replace(str(self._out), "", 1)
        except (FileNotFoundError, NotADirectoryError):
            pass
        if known:
            db.execute("update copies set outdated = 1 where name in (?, ?, ?)", known[2:])
        document = known and known[0]
        if rows or damage:
            document = self._write_document(document, folder, stamp, damage, rows, entries)
        else:
            db.execute("delete from documents where id = ?", [document])
        self._write_pages(document, entries, is_new=not known)

    def finish(self) -> None:
        """FTS5 is several times as quick when it is given texts together, and in order."""
        self._db.executemany(
            "insert into trigrams (rowid, text) values (?, ?)", sorted(self._texts)
        )

    def _write_document(
        self,
        document: int | None,
        folder: str,
        stamp: str | None,
        damage: str | None,
        rows: list[dict[str, Any]],
        entries: list[_Entry],
    ) -> int | None:
        first = min(rows, key=lambda row: row["status"] == "failed", default={})
        # A form's line has a tab before its value, so a document with none has no fields to copy.
        has_cells = any("\t" in entry.text for entry in entries)
        values = (
            *(document, folder, folder.rpartition("/")[0], stamp, damage),
            *(first.get(name) for name in ("source", "root", "sha256")),
            folder.startswith("replaced/"),
            len(entries),
            sum(entry.status == "failed" for entry in entries),
            sum(entry.words for entry in entries),
            sum(entry.errors for entry in entries),
            sum(entry.unread for entry in entries) / (len(entries) or 1),
            *(None if wanted else "" for wanted in (rows, rows, has_cells)),
        )
        sql = f"replace into documents values (?, ?, ?, ?, random(){', ?' * (len(values) - 4)})"
        return self._db.execute(sql, values).lastrowid

    def _write_pages(self, document: int | None, entries: list[_Entry], is_new: bool) -> None:
        """Only the pages that differ are touched, so one correction in a long book is cheap."""
        db, old = self._db, {}
        if not is_new:
            sql = f"select id, {', '.join(_Entry._fields)} from pages join texts using (id)"
            found = db.execute(f"{sql} where document = ?", [document])
            old = {_Entry(*entry): number for number, *entry in found}
        added = [entry for entry in entries if old.pop(entry, None) is None]
        for entry, number in old.items():
            db.execute("delete from pages where id = ?", [number])
            db.execute("delete from texts where id = ?", [number])
            sql = "insert into trigrams (trigrams, rowid, text) values ('delete', ?, ?)"
            db.execute(sql, [number, _indexed(entry)])
        # A page keeps its number, which a search that is under way may have yet to fetch.
        numbers = {entry.page: number for entry, number in old.items()}
        for entry in added:
            *facts, text, raised = entry
            values = numbers.pop(entry.page, None), document, *facts
            sql = "insert into pages values (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            number = db.execute(sql, values).lastrowid or 0
            db.execute("insert into texts values (?, ?, ?)", [number, text, raised])
            self._texts.append((number, _indexed(entry)))


def _entries(rows: list[dict[str, Any]], raised: dict[str, list[int]]) -> Iterator[_Entry]:
    for row in rows:
        text, confidence, unread = row["text"] or "", row["confidence"], row.get("unread") or 0.0
        words, places = len(text.split()), raised.get(str(row["page"]))
        errors = tables.expected_errors(words, confidence, unread)
        yield _Entry(
            row["page"], row["status"], confidence, errors, unread, words, row["error"], text,
            json.dumps(places) if places else "",
        )  # fmt: skip


def _indexed(entry: _Entry) -> str:
    raised = json.loads(entry.raised) if entry.raised else ()
    return "".join(squeeze(fold(reading)) + _END for reading in readings(entry.text, raised))
