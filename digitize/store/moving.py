"""Move a document's results: to replaced/, or to its new name.

Each move is written down before it starts and can be done twice, so the next writer finishes one
that a kill cut off.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from digitize.atomic import TEMPORARY, move, remove, write_bytes
from digitize.page.columns import column
from digitize.settings import FORMATS, IMAGES
from digitize.store import staging
from digitize.store.folder import RESULT_TREES, STATE, held
from digitize.store.parquet import DamagedError, encode, encode_over, read_table
from digitize.store.paths import UNFINISHED, Paths

MOVES = Path(STATE, "moves")
_FOLDER_EXPORTS = [kind for kind, shape in FORMATS.items() if shape == "folder"]
#: The rows go last, so a document that still has them has not finished moving.
_FOLDERS = (*_FOLDER_EXPORTS, IMAGES, *RESULT_TREES)


def retire(paths: Paths, sha256: str) -> bool:
    """Move everything to replaced/SHA256. False if the scan's results have left meanwhile."""
    retired = Paths(paths.out, paths.source, sha256)
    if paths.is_portable:
        retired.take_portable_name()
    return _begin(paths, retired, sha256, None)


def rename(old: Paths, new: Paths, sha256: str, root: str) -> bool:
    """False if another file has taken the scan's results meanwhile."""
    return _begin(old, new, sha256, root)


def set_root(paths: Paths, root: str) -> None:
    with held(paths.out, paths.lock):
        staging.publish(paths)
        if table := staging.stored_table(paths):
            paths.write(paths.pages_path, encode_over(_with(table, root=root), paths.pages_path))
            paths.note_change()


def remove_failure(paths: Paths) -> bool:
    """Remove a document that has nothing but failures."""
    with held(paths.out, paths.lock):
        if set(staging.stored_table(paths)["status"].to_pylist()) != {"failed"}:
            return False
        remove(paths.pages_path)
        paths.note_change()
        _prune(paths)
    return True


def finish_all(out: Path) -> None:
    for note in (out / MOVES).glob("*.json"):
        with suppress(FileNotFoundError):  # A run that is going has just finished it.
            noted = note.read_bytes()
            old_name, new_name, sha256, root = json.loads(noted)
            old, new = Paths(out, *old_name), Paths(out, *new_name)
            with held(out, old.lock, new.lock):
                if note.read_bytes() == noted:
                    if _holds(old, sha256):
                        _carry_out(old, new, sha256, root)
                    note.unlink()


def _begin(old: Paths, new: Paths, sha256: str, root: str | None) -> bool:
    with held(old.out, old.lock, new.lock):
        staging.publish(old)
        if not _holds(old, sha256):
            return False
        note = old.out / MOVES / f"{old.key}.json"
        names = [(paths.source, paths.retired) for paths in (old, new)]
        write_bytes(note, json.dumps([*names, sha256, root]).encode())
        _carry_out(old, new, sha256, root)
        note.unlink()
    return True


def _holds(paths: Paths, sha256: str) -> bool:
    return sha256 in staging.stored_table(paths)["sha256"].to_pylist()


def _carry_out(old: Paths, new: Paths, sha256: str, root: str | None) -> None:
    """With a `root`, it is a renaming, and the tables are rewritten."""
    for kind in _FOLDER_EXPORTS:
        if root and old.files(kind):  # They hold the old name, so they are to be made again.
            write_bytes(new.folder(kind) / UNFINISHED, b"")
    for tree, path, target in _files(old, new):
        if path.match(TEMPORARY):
            remove(path)
        elif not (root and tree in ("words", "pages") and _rewrite(path, target, new, root)):
            if tree == "text":  # It may have been retired once before.
                new.set_aside(target, sha256, (path.read_bytes().decode("utf-8", "replace"),))
            move(path, target)
    old.note_change()
    new.note_change()
    if root:
        _prune(old)


def _files(old: Paths, new: Paths) -> Iterator[tuple[str, Path, Path]]:
    for kind in FORMATS:
        if kind not in _FOLDER_EXPORTS and old.whole(kind).is_file():
            yield kind, old.whole(kind), new.whole(kind)
    for tree in _FOLDERS:
        for path in old.files(tree):
            yield tree, path, new.folder(tree) / path.name


def _rewrite(path: Path, target: Path, new: Paths, root: str) -> bool:
    try:
        table = read_table(path)
    except DamagedError:  # It moves as it is, and its page is read again.
        return False
    new.write(target, encode(_with(table, source=new.source, root=root)))
    if not path.samefile(target):  # Some disks take two names for one.
        remove(path)
    return True


def _with(table: pa.Table, **values: str) -> pa.Table:
    for name, value in values.items():
        if (place := table.schema.get_field_index(name)) >= 0:
            table = table.set_column(place, name, column([value] * len(table), pa.string()))
    return table


def _prune(paths: Paths) -> None:
    """Remove the folders that are left empty."""
    for tree in {*_FOLDERS, *FORMATS}:
        folder = paths.folder(tree)
        top = paths.out / "replaced" if paths.retired else paths.out / tree
        while folder != top:
            try:
                folder.rmdir()
            except FileNotFoundError:
                pass
            except OSError:
                break
            folder = folder.parent
