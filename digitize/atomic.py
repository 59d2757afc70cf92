"""Files that appear whole or not at all, even after a power cut."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

T = TypeVar("T")

#: Parquet readers pass over a name that starts with a dot and does not end in .parquet.
TEMPORARY = ".*.tmp"
#: Seconds to wait for a reader or a virus scanner, since Windows will not move an open file.
PATIENCE = 30.0 if os.name == "nt" else 0.0
#: Seconds between tries.
PAUSE = 0.02
#: Whether one call can put all that was written to a disk on it.
CAN_FLUSH_DISK = sys.platform == "linux"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which then takes the place of `path`."""
    with _replacing(path) as temporary:
        _created(temporary).close()
        yield temporary
        with temporary.open("r+b") as written:  # Windows flushes only what is open for writing.
            os.fsync(written.fileno())


def write_bytes(path: Path, data: bytes | memoryview, flush: bool = True) -> None:
    with _replacing(path) as temporary:
        create(temporary, data, flush)


def create(path: Path | str, data: bytes | memoryview, flush: bool = True) -> None:
    """Write a file in a place where nobody reads, to be moved later.

    Waiting for the disk costs more than a small page does. Without `flush`, the file is safe from
    a power cut only after `flush_disk`.
    """
    try:
        with _created(path) as file:
            file.write(data)
            if flush or not CAN_FLUSH_DISK:
                file.flush()
                os.fsync(file.fileno())
    except BaseException:
        with suppress(OSError):
            Path(path).unlink()
        raise


def flush_disk(folder: Path) -> None:
    if CAN_FLUSH_DISK:
        import ctypes

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            if ctypes.CDLL(None).syncfs(descriptor):
                os.sync()
        finally:
            os.close(descriptor)


def move(path: Path | str, target: Path | str) -> None:
    """Rename a file, in the place of any that is there. The target's folder is made if need be."""
    try:
        _making_folder(target, lambda: _patiently(lambda: os.replace(path, target)))  # noqa: PTH105
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with replacing(Path(target)) as temporary:  # One of OUT's trees is on another disk.
            shutil.copy2(path, temporary)
        remove(Path(path))


def remove(path: Path) -> None:
    _patiently(lambda: path.unlink(missing_ok=True))


def _patiently(step: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            step()
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(PAUSE)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    temporary = path.with_name(TEMPORARY.replace("*", os.urandom(6).hex()))
    try:
        yield temporary
        move(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def _created(path: Path | str) -> BinaryIO:
    return _making_folder(path, lambda: open(path, "wb"))  # noqa: PTH123


def _making_folder(path: Path | str, step: Callable[[], T]) -> T:
    # Twice, since another process may clear the new folder away while it is still empty.
    for _ in range(2):
        try:
            return step()
        except FileNotFoundError:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)  # noqa: PTH103, PTH120
    return step()
