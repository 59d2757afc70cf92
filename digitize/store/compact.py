"""Copies of the small Parquet files, a few thousand pages to a file, which DuckDB reads quickly.

The index says which copy holds each document. A copy never changes: when one of its documents
does, another takes its place, and it is deleted once no query is reading.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from digitize.store.catalogue import HOME, Catalogue, connect

VIEWS = ("pages", "words", "fields")
#: Pages in a copy. Larger ones would be slow to make again after one correction.
PAGES_A_COPY = 2000
#: Copies less than half full are joined once there are more than this many.
MOST_SMALL_COPIES = 8
#: An empty database, on which each query holds SQLite's shared lock.
_READERS = "readers.sqlite"
#: Another, on which whoever makes copies holds the exclusive one.
_MAKER = "maker.sqlite"


class Held(NamedTuple):
    """A document, as the index had it."""

    id: int
    version: int
    folder: str
    pages: int


class Part(NamedTuple):
    """What goes into a new copy: a document's own files, or what still holds of an old copy."""

    documents: list[Held]
    old: Path | None = None


class Copy(NamedTuple):
    """One that has been written, and is yet to be listed in the index."""

    name: str
    #: By document: what was wrong with a file that had to be left out.
    damage: dict[int, str]
    parts: list[Part]


#: Calls a function with each tuple of arguments, perhaps in other processes, in any order.
Each = Callable[[Callable[..., Copy], Iterable[tuple[Any, ...]]], Iterable[Copy]]


@contextmanager
def copies(
    catalogue: Catalogue, views: Iterable[str], each: Each = starmap
) -> Iterator[dict[str, list[Path]]]:
    """For each view, files that hold its rows as they are now. They stay until the block ends."""
    views = list(views)
    with _reading(catalogue.out / HOME):
        if (files := _current(catalogue, views)) is not None:
            yield files
            return
    catalogue.make_writable()
    with closing(connect(catalogue.home / _MAKER)) as maker:
        maker.execute("begin exclusive")
        for view in views:
            batches = _batches(catalogue, view)
            calls = ((catalogue.out, catalogue.home, view, parts) for parts in batches)
            for copy in each(_write, calls):
                _list(catalogue, view, copy)
        _sweep(catalogue)
        with _reading(catalogue.out / HOME):
            files = {view: _files(catalogue, view) for view in views}
            maker.close()
            yield files


@contextmanager
def _reading(home: Path) -> Iterator[None]:
    try:
        lease = connect(home / _READERS)
    except sqlite3.OperationalError:  # OUT is read-only, and has no copies to lose.
        yield
        return
    with closing(lease):
        lease.execute("begin")
        lease.execute("select * from sqlite_master").fetchall()
        yield


def _current(catalogue: Catalogue, views: list[str]) -> dict[str, list[Path]] | None:
    db = catalogue.db
    db.execute("begin")
    with db:
        files = {view: _files(catalogue, view) for view in views}
        for view in views:
            sql = f"""select 1 from documents where {view}_copy is null
                union all select 1 from copies where outdated and view = ?"""
            if db.execute(sql, [view]).fetchone():
                return None
    is_whole = all(found and all(map(_is_whole, found)) for found in files.values())
    return files if is_whole else None


def _files(catalogue: Catalogue, view: str) -> list[Path]:
    names = catalogue.db.execute("select name from copies where view = ? order by rowid", [view])
    return [_path(catalogue, name) for (name,) in names.fetchall()]


def _path(catalogue: Catalogue, name: str) -> Path:
    private = catalogue.home / name
    return private if private.exists() else catalogue.out / HOME / name


def _is_whole(copy: Path) -> bool:
    """Its name ends with its size."""
    try:
        return copy.stem.endswith(f"-{copy.stat().st_size}")
    except FileNotFoundError:
        return False


def _batches(catalogue: Catalogue, view: str) -> list[list[Part]]:
    """What goes into each new copy. Even a view with no rows needs one, for its columns."""
    batches: list[list[Part]] = []
    pages = PAGES_A_COPY
    for part in _parts(catalogue, view):
        if pages >= PAGES_A_COPY:
            batches.append([])
            pages = 0
        batches[-1].append(part)
        pages += sum(document.pages for document in part.documents)
    return batches or ([] if _files(catalogue, view) else [[]])


def _parts(catalogue: Catalogue, view: str) -> list[Part]:
    sql = f"select id, version, folder, pages from documents where {view}_copy is ? order by id"
    with catalogue.changing() as db:

        def documents(copy: str | None) -> list[Held]:
            return [Held(*row) for row in db.execute(sql, [copy])]

        known = db.execute("select name, pages, outdated from copies where view = ?", [view])
        spent, small = [], []
        for name, pages, outdated in known.fetchall():
            if not _is_whole(_path(catalogue, name)):
                db.execute(f"update documents set {view}_copy = null where {view}_copy = ?", [name])
                db.execute("delete from copies where name = ?", [name])
            elif outdated:
                spent.append(name)
            elif pages < PAGES_A_COPY / 2:
                small.append(name)
        spent += small if len(small) > MOST_SMALL_COPIES else []
        kept = [Part(documents(name), _path(catalogue, name)) for name in spent]
        return kept + [Part([document]) for document in documents(None)]


def _write(out: Path, home: Path, view: str, parts: list[Part]) -> Copy:
    from digitize.store.copying import Copier  # Arrow loads only if there is work for it.

    copier = Copier(out, view)
    path = home / f"{view}-{os.urandom(8).hex()}"
    with copier.writing(path):
        for documents, old in parts:
            if old:
                copier.add_from_copy(old, [document.id for document in documents])
            else:
                copier.add_document(documents[0].id, documents[0].folder)
    name = f"{path.name}-{path.stat().st_size}.parquet"
    path.rename(path.with_name(name))
    return Copy(name, copier.damage, parts)


def _list(catalogue: Catalogue, view: str, copy: Copy) -> None:
    name, damage, parts = copy
    documents = [document for part in parts for document in part.documents]
    with catalogue.changing() as db:
        sql = f"""update documents set {view}_copy = ?, damage = coalesce(?, damage)
            where id = ? and version = ?"""
        placed = [(name, damage.get(d.id), d.id, d.version) for d in documents]
        outdated = db.executemany(sql, placed).rowcount < len(placed)
        pages = sum(document.pages for document in documents)
        db.execute("insert into copies values (?, ?, ?, ?)", [name, view, pages, outdated])
        db.executemany("delete from copies where name = ?", [[p.old.name] for p in parts if p.old])


def _sweep(catalogue: Catalogue) -> None:
    """Delete the copies that are no longer listed, unless a query may be reading them."""
    wanted = {name for (name,) in catalogue.db.execute("select name from copies").fetchall()}
    with (
        closing(connect(catalogue.home / _READERS, 0)) as readers,
        suppress(sqlite3.OperationalError, PermissionError),
    ):
        readers.execute("begin exclusive")
        for path in catalogue.home.iterdir():
            if path.name.startswith(VIEWS) and path.name not in wanted:
                path.unlink()
