"""Decide which results are a file's: under its name, under an earlier one, or none yet."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from digitize.errors import UnreadableError
from digitize.ingest.names import file_name, sha256_of
from digitize.store import index, moving
from digitize.store.originals import where_it_was
from digitize.store.paths import trips_windows
from digitize.store.results import Results
from digitize.store.tables import Origin, PageRow


class Placement(NamedTuple):
    #: Its `source` and `root` differ from those asked for if another SCANS holds the name.
    origin: Origin
    results: Results
    #: The hash of the document that had the name, and is now in replaced/.
    retired: str | None = None
    #: The source that the results had, if the file was renamed.
    moved_from: str | None = None


def place(out: Path, origin: Origin) -> Placement:
    """Make the results under the file's name its own, or none. Nothing is ever deleted."""
    origin, results, holder = _claim(out, origin)
    retired = None
    if not origin.sha256:
        return Placement(origin, results)
    if holder and holder.status != "failed":
        earlier = Results(out, holder.source)
        if holder.sha256 != origin.sha256:
            retired = holder.sha256 if moving.retire(earlier, holder.sha256 or "") else None
        elif holder.source != origin.source:
            moving.rename(earlier, results, origin.sha256, origin.root)
            return Placement(origin, results, moved_from=holder.source)
        else:
            if holder.root != origin.root:
                moving.set_root(results, origin.root)
            return Placement(origin, results)
    for earlier in _left_behind(out, origin):
        if moving.rename(earlier, results, origin.sha256, origin.root):
            return Placement(origin, results, retired, earlier.source)
    return Placement(origin, results, retired)


def forget_vanished_failures(out: Path, root: str) -> list[str]:
    """Remove the failures of files that are no longer under a SCANS folder, and name them."""
    return [
        source
        for source, its_root in index.failed_documents(out)
        if (path := Path(file_name(its_root), file_name(source))).is_relative_to(file_name(root))
        and _is_gone(path)
        and moving.remove_failure(Results(out, source))
    ]


def _claim(out: Path, origin: Origin) -> tuple[Origin, Results, PageRow | None]:
    """The name that the file has had, or else the shortest that no other SCANS holds."""
    free = None
    for named in _names(origin):
        results, holder = _look_up(out, named)
        if holder and holder.root == named.root:
            return named, results, holder
        if free is None and (holder is None or _gives_way(holder, named)):
            free = named, results, holder
            if holder is None:
                break
    if free is None:
        raise UnreadableError("scans from other folders hold its name: rename it")
    named, results, holder = free
    if holder is None and _needs_portable_name(results, named):
        results.take_portable_name()
        return named, Results(out, named.source), None
    return free


def _names(origin: Origin) -> Iterator[Origin]:
    """0001.png in /scans/feb, then feb/0001.png in /scans, and so on."""
    root, source = PurePath(origin.root), origin.source
    yield origin
    while root.name:
        root, source = root.parent, f"{root.name}/{source}"
        yield replace(origin, root=str(root), source=source)


def _look_up(out: Path, origin: Origin) -> tuple[Results, PageRow | None]:
    results = Results(out, origin.source)
    holder = _holder(results)
    if holder and holder.source != origin.source and not _is_respelled(holder, origin):
        results.take_portable_name()  # The disk takes two names for one.
        return Results(out, origin.source), None
    return results, holder


def _holder(results: Results) -> PageRow | None:
    """A row that stands for the document: a good one, if it has any."""
    if not os.path.isfile(results.pages_path):  # noqa: PTH113  The disk may refuse the name.
        return None
    return min(results.rows(), key=lambda row: row.status == "failed", default=None)


def _gives_way(holder: PageRow, origin: Origin) -> bool:
    """Whether a document from another root is the same scan, or a failure that is gone."""
    if origin.sha256 and holder.sha256 == origin.sha256:
        return True
    return holder.status == "failed" and _is_gone(where_it_was(holder))


def _is_respelled(holder: PageRow, origin: Origin) -> bool:
    """Whether only the case of the file's name has changed."""
    return holder.sha256 == origin.sha256 and not _has_twin(origin)


def _needs_portable_name(results: Results, origin: Origin) -> bool:
    if results.is_portable:
        return False
    if trips_windows(origin.source) and _refuses(results.folder("pages")):
        return True
    return _folds_case(results.out) and _has_twin(origin)


def _refuses(folder: Path) -> bool:
    """Windows would quietly make something else of the name. Its disks, elsewhere, say no."""
    if os.name == "nt":
        return True
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return True
    return False


def _folds_case(out: Path) -> bool:
    return (out / "PAGES").exists()


def _has_twin(origin: Origin) -> bool:
    """Whether the file, or a folder that it is in, has a neighbour whose name differs in case."""
    folder = Path(file_name(origin.root))
    for part in file_name(origin.source).split("/"):
        try:
            if _folded_names(folder, folder.stat().st_mtime_ns)[_folded(part)] > 1:
                return True
        except OSError:
            return False
        folder /= part
    return False


@lru_cache(maxsize=32)
def _folded_names(folder: Path, _changed: int) -> Counter[str]:
    return Counter(_folded(path.name) for path in folder.iterdir())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _left_behind(out: Path, origin: Origin) -> Iterator[Results]:
    """Results of the same bytes, whose own file is gone or has become another."""
    for source, root in index.namesakes(out, origin.sha256 or "", origin.source):
        path = Path(file_name(root), file_name(source))
        if source != origin.source and (path == where_it_was(origin) or _has_left(path, origin)):
            yield Results(out, source)
            # When files are renumbered, this run may have just given its name to another.
            yield Results(out, source, origin.sha256)


def _has_left(path: Path, origin: Origin) -> bool:
    try:
        return sha256_of(path) != origin.sha256
    except OSError:
        return _is_gone(path) or os.path.isdir(path)  # noqa: PTH112


def _is_gone(path: Path) -> bool:
    """A file in a folder that may not be listed is not known to be gone."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
