"""A compacted copy of an output folder's small Parquet files, which is never stale.

Folders are grouped by when they last changed. A group's file is named after its folders and
their times, so any change calls for a file that does not exist yet, and only that one is made.
"""

import hashlib
import json
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from digitize.atomic import replacing, write_bytes
from digitize.errors import DigitizeError
from digitize.page.table import WORDS
from digitize.store import tables

SCHEMAS = {"pages": tables.PAGES, "words": WORDS}
_SECOND = 10**9
#: Folders that changed within the same span share a file.
SPAN = 600 * _SECOND
#: A folder that changed this recently could change again and keep its time, so nothing about
#: it is remembered.
FRESH = 2 * _SECOND
#: Seconds to keep a file that is no longer needed, since another query may be reading it.
GRACE = 60
FILES_A_ROW_GROUP = 500


def compacted(out: Path, tree: str, cache: Path) -> list[Path]:
    """Parquet files that hold the tree's rows as they are now, with a `replaced` column."""
    cache = cache / tree
    groups: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for folder, changed in _folders(out, tree, cache / "folders.json"):
        groups[changed // SPAN].append((folder, changed))
    files = []
    for span, folders in sorted(groups.items()) or [(0, [])]:
        files.append(
            cache / f"{span}-{hashlib.sha256(repr(folders).encode()).hexdigest()[:24]}.parquet"
        )
        if not files[-1].exists():
            _merge(out, [folder for folder, _ in folders], SCHEMAS[tree], files[-1])
    for unused in set(cache.glob("*.parquet")) - set(files):
        with suppress(FileNotFoundError):
            if unused.stat().st_mtime < time.time() - GRACE:
                unused.unlink()
    return files


def _folders(out: Path, tree: str, memo: Path) -> list[tuple[str, int]]:
    """Every folder of the tree with its time. Only those that changed are listed again."""
    known: dict[str, list[int | str]] = {}
    with suppress(OSError, ValueError):
        known = json.loads(memo.read_bytes())
    now, prefix, current, found = time.time_ns(), f"{out}/", {}, []
    waiting = [tree, *sorted(str(p.relative_to(out)) for p in (out / "replaced").glob(f"*/{tree}"))]
    for folder in waiting:
        try:
            changed = os.stat(prefix + folder).st_mtime_ns  # noqa: PTH116
            entry = known.get(folder)
            if entry is None or entry[0] != changed:
                changed = now if abs(now - changed) < FRESH else changed
                entry = [
                    changed,
                    *sorted(e.name for e in os.scandir(prefix + folder) if e.is_dir()),
                ]
        except FileNotFoundError:
            continue
        current[folder] = entry
        found.append((folder, changed))
        if len(entry) > 1:
            waiting += [f"{folder}/{name}" for name in entry[1:]]
    if current != known:
        write_bytes(memo, json.dumps(current).encode())
    return found


def _merge(out: Path, folders: list[str], schema: pa.Schema, target: Path) -> None:
    schema = schema.append(pa.field("replaced", pa.bool_()))
    with replacing(target) as temporary, temporary.open("wb") as file:
        writer = pq.ParquetWriter(
            file, schema, compression="zstd", use_dictionary=["source", "sha256"]
        )
        waiting = []
        for table in _tables(out, folders, schema.names[:-1]):
            waiting.append(table)
            if len(waiting) == FILES_A_ROW_GROUP:
                writer.write_table(pa.concat_tables(waiting).cast(schema))
                waiting = []
        if waiting:
            writer.write_table(pa.concat_tables(waiting).cast(schema))
        writer.close()


def _tables(out: Path, folders: list[str], columns: list[str]) -> Iterator[pa.Table]:
    for folder in folders:
        replaced = pa.scalar(folder.startswith("replaced/"))
        for path in sorted((out / folder).glob("[!._]*.parquet")):
            try:
                table = tables.read_table(path).select(columns)
            except (FileNotFoundError, IsADirectoryError):  # A run has just retired it.
                continue
            except (pa.ArrowInvalid, KeyError) as error:
                raise DigitizeError(
                    f"{path} is damaged: delete it and run again ({error})"
                ) from error
            yield table.append_column("replaced", pa.repeat(replaced, len(table)))
