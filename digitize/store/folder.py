"""An output folder as a whole: its parts, and one writer at a time."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from digitize.errors import DigitizeError
from digitize.settings import FORMATS

STATE = "state"
#: What every run writes for a document, in the order that it does.
RESULT_TREES = ("words", "text", "pages")
#: Every folder that is written under OUT.
TREES = (*RESULT_TREES, "replaced", "scans", "corrections", "report", STATE, *FORMATS)


def require_results(out: Path) -> None:
    if not (out / "pages").is_dir():
        raise DigitizeError(f"{out} holds no results: give the OUT folder of a run")


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """The system drops the lock when its holder dies, so none is ever stale."""
    (out / STATE).mkdir(parents=True, exist_ok=True)
    with (out / STATE / "lock").open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            raise DigitizeError(f"another run is writing to {out} ({file.read()})") from None
        file.truncate(0)
        print(f"process {os.getpid()} on {socket.gethostname()}", end="", file=file, flush=True)
        yield


def is_locked(out: Path) -> bool:
    with (out / STATE / "lock").open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
