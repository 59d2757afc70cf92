"""Bring a folder of format 1 to format 2, which has more columns."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa

from digitize.atomic import create, flush_disk, move, write_bytes
from digitize.errors import DigitizeError
from digitize.page import Box, Char, Line, Region, Word, regions_around
from digitize.page.columns import column
from digitize.page.table import CHAR, FORMAT_VERSION, WORDS, box_from
from digitize.store import tables
from digitize.store.folder import STATE, held
from digitize.store.parquet import DamagedError, encode, read_table, version_of

#: Says that every file has this version, so that none need be opened to learn it.
_MARK = Path(STATE, "format")
_DRAFTS = Path(STATE, "migration")
#: So many files share one wait for the disk.
FILES_AT_ONCE = 2000


def migrate(out: Path) -> None:
    """Each file is replaced whole and says its own version, so a kill only postpones the rest."""
    if _is_current(out):
        return
    with held(out, "migration"):
        if _is_current(out):
            return
        upgrades = _upgrades(out)
        while _replace(out, islice(upgrades, FILES_AT_ONCE)):
            pass
        shutil.rmtree(out / _DRAFTS, ignore_errors=True)
        shutil.rmtree(out / STATE / "compact", ignore_errors=True)  # Format 1's copy for queries.
        write_bytes(out / _MARK, str(FORMAT_VERSION).encode())


def upgraded_pages(table: pa.Table, words: Path) -> pa.Table:
    """Regions are the plain ones around the stored words. `language` and `unread` stay null."""
    if version_of(table) == FORMAT_VERSION:
        return table
    rows = tables.rows_from(table)
    for place, row in enumerate(rows):
        if row.status == "ok":
            with suppress(FileNotFoundError, DamagedError):  # The next run reads it again.
                rows[place] = replace(row, regions=_regions(words / f"{row.page:04}.parquet"))
    return tables.pages_table(rows)


def _regions(words: Path) -> tuple[Region, ...]:
    """Each word stands for a line, since loading its characters would take ten times as long."""
    return regions_around(
        Line((Word((Char("", 0, box_from(word)),), 0, word["row"]),), word["region"])
        for word in read_table(words, ["region", "row", *Box._fields]).to_pylist()
    )


def upgraded_words(table: pa.Table) -> pa.Table:
    if version_of(table) == FORMAT_VERSION:
        return table
    chars = table["chars"].combine_chunks()
    level = column([False] * len(chars.values), pa.bool_())
    structs = pa.StructArray.from_arrays([*chars.values.flatten(), level], fields=list(CHAR))
    origins = ["person" if corrected else "ocr" for corrected in table["corrected"].to_pylist()]
    added = {
        "chars": pa.ListArray.from_arrays(chars.offsets, structs),
        "origin": column(origins, pa.string()),
    }
    columns = [added[name] if name in added else table[name] for name in WORDS.names]
    return pa.Table.from_arrays(columns, schema=WORDS)


def _is_current(out: Path) -> bool:
    try:
        version = int((out / _MARK).read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    if version > FORMAT_VERSION:
        raise DigitizeError(f"{out} is from a newer release (format {version}): upgrade digitize")
    return version == FORMAT_VERSION


def _upgrades(out: Path) -> Iterator[tuple[Path, pa.Table]]:
    for base in (out, *sorted((out / "replaced").glob("*"))):
        # The rows go first: a release that knows only format 1 then refuses the document.
        for path, table in _old_files(base / "pages"):
            words = base / "words" / path.parent.relative_to(base / "pages")
            yield path, upgraded_pages(table, words)
        for path, table in _old_files(base / "words"):
            yield path, upgraded_words(table)


def _old_files(tree: Path) -> Iterator[tuple[Path, pa.Table]]:
    for folder, _, names in os.walk(tree):
        for name in sorted(names):
            if name.endswith(".parquet"):
                with suppress(DamagedError):  # The next run reads it again.
                    if (
                        version_of(read_table(path := Path(folder, name), ["page"]))
                        < FORMAT_VERSION
                    ):
                        yield path, read_table(path)


def _replace(out: Path, upgrades: Iterable[tuple[Path, pa.Table]]) -> bool:
    """Each file keeps its time, so the exports that were made from it stay current."""
    moves = []
    for number, (path, table) in enumerate(upgrades):
        drafted, status = out / _DRAFTS / str(number), path.stat()
        create(drafted, encode(table), flush=False)
        os.utime(drafted, ns=(status.st_atime_ns, status.st_mtime_ns))
        moves.append((drafted, path))
    if moves:
        flush_disk(out)
    for drafted, path in moves:
        move(drafted, path)
    return bool(moves)
