"""Run a function in a process that can be killed. Each calling thread keeps one of its own."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from typing import Any, TypeVar

import psutil
from loky.backend.context import LokyContext

from digitize.batch.process import (
    HUGE_PAGES,
    ONE_THREAD,
    is_verbose,
    loading_libraries,
    start_log,
    tune_memory,
)
from digitize.errors import DigitizeError, UnreadableError

Result = TypeVar("Result")
#: Seconds for a new worker to load its libraries, which do not count against a page.
START_LIMIT = 300
#: The modules of a worker that reads pages.
FOR_READING = ("digitize.api.pages", "digitize.batch.jobs")
#: Seconds that the system can be asked to wait. A longer limit is no limit.
LONGEST_LIMIT = 2e6
#: Seconds between a worker's checks that its parent is alive.
WATCH_EVERY = 0.25
#: Bytes by which a worker may grow, as after a very large page, before another takes its place.
MOST_GROWTH = 300 * 2**20
#: Seconds between looks at a worker's memory.
WEIGH_EVERY = 1.0
#: Seconds for a worker that has closed its pipe to be gone.
DYING = 1.0


class StoppedError(DigitizeError):
    def __init__(self, message: str = "the run was stopped") -> None:
        super().__init__(message)


class Workers:
    def __init__(self, modules: tuple[str, ...] = ()) -> None:
        """Each worker imports these as it starts."""
        self._modules = modules
        self._by_thread: dict[int, _Worker] = {}
        self._guard = threading.Lock()
        self._closed = False

    def call(self, limit: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """What the function returns. A hang or a crash raises UnreadableError."""
        worker = self._ready()
        try:
            result, error = worker.ask(limit, function, arguments)
        except BaseException:
            self._dismiss(threading.get_ident())
            if self._closed:
                raise StoppedError from None
            raise
        if error:
            raise error
        return result

    def close(self) -> None:
        with self._guard:
            self._closed = True
        for thread in list(self._by_thread):
            self._dismiss(thread)

    def _ready(self) -> "_Worker":
        thread = threading.get_ident()
        if (worker := self._by_thread.get(thread)) and worker.is_fit():
            return worker
        self._dismiss(thread)
        try:
            with self._guard:
                if self._closed:
                    raise StoppedError
                worker = self._by_thread[thread] = _Worker()
            if failure := worker.ask(START_LIMIT, _load, (self._modules,))[1]:
                raise failure
        except Exception as error:
            self._dismiss(thread)
            if self._closed:
                raise StoppedError from None
            raise DigitizeError(f"a worker process could not start: {error}") from error
        return worker

    def _dismiss(self, thread: int) -> None:
        with self._guard:
            if worker := self._by_thread.pop(thread, None):
                worker.kill()


class _Worker:
    """One process and a pipe to it. A pool's queues and threads would cost as much as a word."""

    def __init__(self) -> None:
        self._pipe, its_end = Pipe()
        # Unlike multiprocessing, loky does not run the user's main script again.
        self._process = LokyContext().Process(
            target=_work,
            args=(its_end, os.getpid()),
            env=ONE_THREAD | HUGE_PAGES | {"PYTHONFAULTHANDLER": "1" * is_verbose()},
        )
        with its_end:
            self._process.start()
        self._watched = psutil.Process(self._process.pid)
        self._first_weight, self._next_weighing = 0, time.monotonic() + WEIGH_EVERY
        # Python waits for its child processes as it exits, and this one ends with its pipe.
        Finalize(self, self._pipe.close, exitpriority=0)

    def ask(
        self, limit: float, function: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> tuple[Any, Exception | None]:
        try:
            self._pipe.send((function, arguments))
            if self._pipe.poll(min(limit, LONGEST_LIMIT)):
                return self._pipe.recv()
            cause = f"it took longer than the time limit of {limit:g} s"
        except (EOFError, OSError):
            self._process.join(DYING)
            killed = self._process.exitcode == -getattr(signal, "SIGKILL", signal.SIGTERM)
            cause = "its worker " + (
                "was killed, probably for lack of memory" if killed else "crashed"
            )
        raise UnreadableError(cause)

    def is_fit(self) -> bool:
        """Whether it has neither died while it was idle, nor grown too much."""
        if time.monotonic() > self._next_weighing:
            self._next_weighing = time.monotonic() + WEIGH_EVERY
            with suppress(psutil.Error):
                weight = self._watched.memory_info().rss
                self._first_weight = self._first_weight or weight
                if weight > self._first_weight + MOST_GROWTH:
                    return False
        return self._process.is_alive()

    def kill(self) -> None:
        _kill_with_children(self._watched)
        self._process.join()


def _work(pipe: Connection, parent: int) -> None:
    # A terminal or a service manager signals every process, and it is the parent's to act on.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if os.name == "posix":  # A program that it starts must not keep the pipe open after a crash.
        os.set_inheritable(pipe.fileno(), False)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    tune_memory()
    start_log()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(*pipe.recv()))
    _kill_with_children(psutil.Process())


def _load(modules: tuple[str, ...]) -> None:
    with loading_libraries():
        for name in modules:
            import_module(name)


def _outcome(
    function: Callable[..., Any], arguments: tuple[Any, ...]
) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        if not isinstance(error, DigitizeError):
            error.add_note(f"In its worker: {traceback.format_exc()}")
        return None, error


def _end_with(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_EVERY)
    _kill_with_children(psutil.Process())


def _kill_with_children(process: psutil.Process) -> None:
    """With whatever it started, such as `pdftoppm`."""
    with suppress(psutil.Error):
        for each in (*process.children(recursive=True), process):
            with suppress(psutil.Error):
                each.kill()
