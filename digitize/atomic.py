"""Files that appear whole or not at all."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

#: Parquet readers pass over a name that starts with a dot and does not end in .parquet.
TEMPORARY = ".*.tmp"
#: Seconds to wait for a reader or a virus scanner, since Windows will not move an open file.
PATIENCE = 30.0 if os.name == "nt" else 0.0
#: Seconds between tries.
PAUSE = 0.02


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which then takes the place of `path`, even through a power cut."""
    with _beside(path) as (temporary, file):
        file.close()
        yield temporary
        with temporary.open("r+b") as written:  # Windows flushes only what is open for writing.
            os.fsync(written.fileno())


def write_bytes(path: Path, data: bytes | memoryview, durable: bool = True) -> None:
    """Waiting for the disk costs more than a small page does, so what can be made again need not.

    A file that is not `durable` is whole after a kill, but a power cut may leave it short.
    """
    with _beside(path) as (_, file):
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def move(path: Path, target: Path) -> None:
    """Rename a file, in the place of any that is there."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            path.replace(target)
            return
        except FileNotFoundError:
            if target.parent.is_dir() or not path.exists():
                raise
            target.parent.mkdir(parents=True, exist_ok=True)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(PAUSE)


def temporary_beside(path: Path) -> Path:
    return path.with_name(TEMPORARY.replace("*", os.urandom(6).hex()))


@contextmanager
def _beside(path: Path) -> Iterator[tuple[Path, BinaryIO]]:
    temporary = temporary_beside(path)
    try:
        with _created(temporary) as file:
            yield temporary, file
        move(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def _created(path: Path) -> BinaryIO:
    # Twice, since another process may clear the new folder away while it is still empty.
    for _ in range(2):
        with suppress(FileNotFoundError):
            return path.open("wb")
        path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("wb")
