"""What passes between a run and its workers."""

from pathlib import Path
from typing import NamedTuple

from digitize.store.tables import Origin, PageRow


class FileChangedError(Exception):
    """The file is being written to, so what was read from it cannot be trusted."""


class Stamp(NamedTuple):
    """What changes when a file's content does. Copying can set mtime back, but not ctime."""

    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        try:
            status = path.stat()
        except OSError:
            return cls(-1, 0, 0)
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def check(self, path: Path) -> None:
        now = Stamp.of(path)
        if now.size >= 0 and now != self:
            raise FileChangedError


class File(NamedTuple):
    """A file under SCANS, as it was when the run found it."""

    path: Path
    stamp: Stamp
    origin: Origin


class Stored(NamedTuple):
    """How a document's results stand, once it has no more pages to read."""

    #: Changes when any of their files does.
    stamp: str
    outdated_exports: list[str]
    #: Pages whose text somebody had edited, and was set aside.
    edited: list[int]


class Document(NamedTuple):
    """A file that has been opened, and compared with its earlier results."""

    file: File
    pages: int = 0
    #: The numbers of the pages to read.
    wanted: tuple[int, ...] = ()
    #: Those of them that have a good reading already, which only another good one replaces.
    read_before: frozenset[int] = frozenset()
    #: Why it has no pages.
    error: str | None = None
    #: The hash of another document that had its name, and went to replaced/.
    retired: str | None = None
    #: The name that its results had.
    renamed_from: str | None = None
    #: If it has no pages to read.
    stored: Stored | None = None

    @property
    def source(self) -> str:
        return self.file.origin.source


class PageResult(NamedTuple):
    row: PageRow
    edit_set_aside: bool
    #: If it was the only page to read, the worker has stored its row too.
    stored: Stored | None = None
