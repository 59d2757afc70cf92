"""Run a function in a process that can be killed. Each calling thread keeps one of its own.

Nothing heavy is imported here, since a worker must limit its threads before NumPy loads.
"""

import atexit
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import pebble
from loky.backend import get_context
from loky.backend import resource_tracker as loky_tracker

from digitize.batch.process import do_without_pandas, tune_memory, use_one_thread
from digitize.errors import DigitizeError, UnreadableError

Result = TypeVar("Result")
#: Seconds for a new worker to load its libraries, which do not count against a page.
START_LIMIT = 300


def start_trackers() -> None:
    """Start the helpers that every worker shares, before any other thread gets busy.

    They are started with vfork, which fails if a thread sets an environment variable meanwhile.
    """
    for tracker in (loky_tracker, resource_tracker):
        tracker.ensure_running()


class Workers:
    def __init__(self) -> None:
        self._pools: dict[int, pebble.ProcessPool] = {}
        self._guard = threading.Lock()
        self._closed = False

    def call(self, limit: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """What the function returns. A hang or a crash raises UnreadableError."""
        try:
            # pebble's own limit starts only once the worker answers, which a frozen one never does.
            answer = self._pool().schedule(function, arguments)
            return answer.result(min(limit, threading.TIMEOUT_MAX))
        except TimeoutError:
            cause = f"it took longer than the time limit of {limit:g} s"
        except (pebble.ProcessExpired, BrokenProcessPool) as error:
            killed = getattr(error, "exitcode", None) == -signal.SIGKILL
            cause = "its worker " + (
                "was killed, probably for lack of memory" if killed else "crashed"
            )
        with self._guard:
            broken = self._pools.pop(threading.get_ident(), None)
        if broken:
            _stop([broken])
        raise UnreadableError(cause)

    def close(self) -> None:
        with self._guard:
            self._closed = True
            pools, self._pools = list(self._pools.values()), {}
        _stop(pools)

    def _pool(self) -> pebble.ProcessPool:
        try:
            with self._guard:
                if self._closed:
                    raise DigitizeError("the run was stopped")
                # A pool whose worker died while it was idle takes no more jobs.
                if (pool := self._pools.get(threading.get_ident())) and pool.active:
                    return pool
                # Unlike spawn, loky's start does not run the user's main script again.
                pool = pebble.ProcessPool(1, 0, _start_worker, (os.getpid(),), get_context("loky"))
                self._pools[threading.get_ident()] = pool
                started = pool.schedule(os.getpid)
            started.result(START_LIMIT)
        except (OSError, BrokenProcessPool) as error:  # A crash and a timeout are OSErrors too.
            raise DigitizeError(f"a worker process could not start: {error}") from error
        return pool


_on_this_dask_worker = Workers()
atexit.register(_on_this_dask_worker.close)


def call_on_cluster(limit: float, function: Callable[..., Result], *arguments: Any) -> Result:
    # Dask's workers are daemons, which may not have children; ours end with their parent.
    multiprocessing.current_process().daemon = False
    return _on_this_dask_worker.call(limit, function, *arguments)


def _stop(pools: list[pebble.ProcessPool]) -> None:
    stoppers = [threading.Thread(target=_stop_one, args=(pool,)) for pool in pools]
    for stopper in stoppers:
        stopper.start()
    for stopper in stoppers:
        stopper.join()


def _stop_one(pool: pebble.ProcessPool) -> None:
    pool.stop()
    pool.join()


def _start_worker(parent: int) -> None:
    # pebble's own handler cannot run while native code hangs.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    use_one_thread()
    tune_memory()
    do_without_pandas()
    import digitize.batch.jobs  # noqa: F401


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)
