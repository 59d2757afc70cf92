"""Run a function in a process that can be killed. Each calling thread keeps one of its own."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

import loky
import psutil
from loky.backend.context import LokyContext

from digitize.batch.process import ONE_THREAD, is_verbose, start_log, tune_memory
from digitize.errors import DigitizeError, UnreadableError

Result = TypeVar("Result")
#: Seconds for a new worker to load its libraries, which do not count against a page.
START_LIMIT = 300
#: Seconds between a worker's checks that its parent is alive.
WATCH_EVERY = 0.25

# loky renews a worker that has grown by 300 MB, which is welcome after a very large page.
warnings.filterwarnings("ignore", "A worker was restarted", module="loky")


class StoppedError(DigitizeError):
    def __init__(self, message: str = "the run was stopped") -> None:
        super().__init__(message)


class Workers:
    """A pool breaks when one of its processes dies, so each process has a pool to itself."""

    def __init__(self) -> None:
        self._pools: dict[int, loky.ProcessPoolExecutor] = {}
        self._guard = threading.Lock()
        self._closed = False

    def call(self, limit: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """What the function returns. A hang or a crash raises UnreadableError."""
        future = self._submit(function, *arguments)
        try:
            error = future.exception(min(limit, threading.TIMEOUT_MAX))
        except TimeoutError:
            cause = f"it took longer than the time limit of {limit:g} s"
        else:
            if self._closed and error:
                raise StoppedError
            if not isinstance(error, BrokenProcessPool):
                return future.result()
            killed = "SIGKILL" in str(error)
            cause = (
                f"its worker {'was killed, probably for lack of memory' if killed else 'crashed'}"
            )
        self._kill(threading.get_ident())
        raise UnreadableError(cause)

    def close(self) -> None:
        with self._guard:
            self._closed = True
        for thread in list(self._pools):
            self._kill(thread)

    def _submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        thread = threading.get_ident()
        try:
            if pool := self._pools.get(thread):
                with suppress(BrokenProcessPool):  # Its worker died while it was idle.
                    return pool.submit(function, *arguments)
            return self._start(thread).submit(function, *arguments)
        except (OSError, RuntimeError) as error:
            if self._closed:
                raise StoppedError from None
            raise DigitizeError(f"a worker process could not start: {error}") from error

    def _start(self, thread: int) -> loky.ProcessPoolExecutor:
        with self._guard:
            if self._closed:
                raise StoppedError
            # Unlike multiprocessing, loky does not run the user's main script again.
            pool = self._pools[thread] = loky.ProcessPoolExecutor(
                1,
                context=LokyContext(),  # By name, it would be joblib's copy if that is loaded.
                initializer=_start_worker,
                initargs=(os.getpid(),),
                env=ONE_THREAD | {"PYTHONFAULTHANDLER": "1" * is_verbose()},
            )
            started = pool.submit(os.getpid)
        started.result(START_LIMIT)
        return pool

    def _kill(self, thread: int) -> None:
        """With whatever it started, such as `pdftoppm`."""
        with self._guard:
            if pool := self._pools.pop(thread, None):
                pool.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    # A terminal or a service manager signals every process, and it is the parent's to act on.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    tune_memory()
    start_log()
    import digitize.api.pages
    import digitize.store.results  # noqa: F401


def _end_with(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_EVERY)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)
