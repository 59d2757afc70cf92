"""What passes between the coordinator and its workers."""

import pkgutil
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from digitize.settings import Settings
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


class Order(NamedTuple):
    """A file to read."""

    path: Path
    stamp: Stamp
    origin: Origin
    settings: Settings
    out: Path

    def hashed(self, sha256: str | None) -> "Order":
        return self._replace(origin=replace(self.origin, sha256=sha256))


class PageResult(NamedTuple):
    row: PageRow
    edit_set_aside: bool


class Contents(NamedTuple):
    sha256: str | None
    pages: int
    error: str | None = None
    #: The file's one page, where it was read on the spot.
    only_page: PageRow | None = None


def job(name: str, *arguments: Any) -> Any:
    """Call a function by its dotted name, so that only the workers load the image libraries."""
    return pkgutil.resolve_name(f"digitize.{name}")(*arguments)
