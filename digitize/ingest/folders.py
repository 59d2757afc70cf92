"""Find the documents under a folder, and account for everything else there."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from digitize.ingest.formats import is_document


@dataclass(frozen=True)
class Found:
    path: Path
    #: The path under the folder, with forward slashes.
    name: str
    ignored: bool = False


def find_files(scans: Path, skip: Path | None = None) -> Iterator[Found]:
    """Everything under `scans` but the folder `skip`, in order of name.

    What cannot be looked into counts as a document, so that its failure is recorded.
    """
    if not scans.is_dir():
        yield Found(scans, scans.name)
        return
    root = scans.resolve()
    yield from _walk(scans, "", root, {root}, skip and skip.resolve())


def _walk(
    folder: Path, prefix: str, root: Path, seen: set[Path], skip: Path | None
) -> Iterator[Found]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield Found(folder, prefix.rstrip("/") or folder.name)
        return
    for entry in entries:
        path, name = Path(entry.path), prefix + entry.name
        try:
            is_folder = entry.is_dir()
            # A link to nothing stands for a scan that is gone; a pipe or a device is no scan.
            wanted = not is_folder and (entry.is_file() or not path.exists()) and is_document(path)
        except OSError:
            is_folder, wanted = False, not entry.is_symlink()
        if not is_folder:
            yield Found(path, name, ignored=not wanted)
            continue
        real = path.resolve()
        loops = entry.is_symlink() and (real.is_relative_to(root) or root.is_relative_to(real))
        if loops or real in seen:
            yield Found(path, name, ignored=True)
        elif real != skip:
            seen.add(real)
            yield from _walk(path, name + "/", root, seen, skip)
