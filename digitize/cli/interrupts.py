"""Ctrl-C and SIGTERM, which end a command promptly wherever they land."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130
#: Seconds for an interrupted command to save its work. Being cut off tears no file.
STOP_LIMIT = 15.0

#: A library that is loading may turn the interrupt into any other error, so ask this.
interrupted = threading.Event()
_loading = threading.Event()


def catch_interrupts() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)


@contextmanager
def loading() -> Iterator[None]:
    """For long imports, in which an interrupt can be lost, and there is nothing yet to save."""
    _loading.set()
    try:
        yield
    finally:
        _loading.clear()


def _interrupt(_number: int, _frame: object) -> None:
    if _loading.is_set():
        os._exit(INTERRUPTED)
    interrupted.set()
    deadline = threading.Timer(STOP_LIMIT, os._exit, [INTERRUPTED])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt
