"""An output folder as a whole: its parts, and its locks."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from digitize.errors import DigitizeError
from digitize.settings import FORMATS, IMAGES

if TYPE_CHECKING:
    from filelock import BaseFileLock

STATE = "state"
#: What every run writes for a document, in the order that it does.
RESULT_TREES = ("words", "text", "pages")
#: Every folder that is written under OUT.
TREES = (*RESULT_TREES, "replaced", "scans", "corrections", "report", STATE, IMAGES, *FORMATS)
#: Seconds that a run waits for the folder, since `is_locked` holds it for a moment.
MOMENT = 0.5
#: Seconds between tries for a lock that is held briefly.
POLL = 0.003


def require_results(out: Path) -> None:
    if not (out / "pages").is_dir():
        raise DigitizeError(f"{out} holds no results: give the OUT folder of a run")


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """One run at a time. The system drops the lock when its holder dies, so none is ever stale."""
    holder, lock = out / STATE / "holder", _lock(out / STATE / "lock")
    holder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire(MOMENT)
    except TimeoutError:
        who = f" ({holder.read_text('utf-8')})" if holder.exists() else ""
        raise DigitizeError(f"another run is writing to {out}{who}") from None
    try:
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()}", "utf-8")
        yield
    finally:
        with suppress(OSError):
            holder.unlink()
        lock.release()


def is_locked(out: Path) -> bool:
    try:
        with _lock(out / STATE / "lock").acquire(0):
            return False
    except TimeoutError:
        return True
    except OSError:  # Somebody who may only read cannot try the lock.
        return (out / STATE / "holder").exists()


@contextmanager
def held(out: Path, *names: str) -> Iterator[None]:
    """Wait for locks that others hold only briefly. Taking them in order avoids a deadlock."""
    with ExitStack() as stack:
        for name in sorted(set(names)):
            stack.enter_context(_lock(out / STATE / "locks" / name).acquire(poll_interval=POLL))
        yield


def _lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # It loads asyncio, which a search can do without.

    return FileLock(path, thread_local=False)
