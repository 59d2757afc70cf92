"""Where jobs run: this machine's worker processes, or a Dask cluster's."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Protocol

import loky

from digitize.batch.isolation import Workers, call_on_cluster, start_trackers
from digitize.batch.orders import job
from digitize.errors import DigitizeError, UnreadableError

#: Bytes of memory to allow for each worker, and for the coordinator.
WORKER_MEMORY, COORDINATOR_MEMORY = 500 * 2**20, 600 * 2**20
#: Seconds for work on a whole document, such as an export.
DOCUMENT_TIME_LIMIT = 3600.0
#: Such jobs handed out for each worker, so that one long document holds up no others.
DOCUMENT_BACKLOG = 16
#: Seconds between counts of a cluster's workers.
WATCH_EVERY = 2.0
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Executor(Protocol):
    @property
    def slots(self) -> int: ...

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def close(self) -> None: ...


def default_workers(limit_files: tuple[str, ...] = _MEMORY_LIMITS) -> int:
    """One for each core that a container allows, as far as its memory goes."""
    texts = [path.read_text().strip() for path in map(Path, limit_files) if path.exists()]
    fitting = [
        (int(text) - COORDINATOR_MEMORY) // WORKER_MEMORY for text in texts if text.isdigit()
    ]
    return max(1, min([int(loky.cpu_count()), *fitting]))


class LocalExecutor:
    def __init__(self, workers: int, limit: float) -> None:
        self.slots, self._limit, self._workers = workers, limit, Workers()
        self._jobs: SimpleQueue[tuple[Future[Any], tuple[Any, ...]] | None] = SimpleQueue()
        start_trackers()
        # Daemon threads: one that is waiting on a stopped worker must not hold up the exit.
        for _ in range(workers):
            threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((future, (function, *arguments)))
        return future

    def close(self) -> None:
        self._workers.close()
        for _ in range(self.slots):
            self._jobs.put(None)

    def _serve(self) -> None:
        for future, call in iter(self._jobs.get, None):
            try:
                future.set_result(self._workers.call(self._limit, *call))
            except Exception as error:
                future.set_exception(error)


class DaskExecutor:
    def __init__(self, address: str, limit: float) -> None:
        try:
            from distributed import Client

            self._client = Client(address, set_as_default=False, timeout=10)
        except ImportError as error:
            raise DigitizeError("--dask needs the `dask` extra: pip install '.[dask]'") from error
        except (OSError, ValueError) as error:
            raise DigitizeError(f"no Dask scheduler answers at {address}: {error}") from error
        self._limit, self._pending, self._closed = limit, set[Any](), threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        self.slots = max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        from distributed import KilledWorker

        future: Future[Any] = Future()

        def relay(remote: Any) -> None:
            try:
                future.set_result(remote.result())
            except KilledWorker:
                future.set_exception(UnreadableError("every Dask worker that tried it died"))
            except BaseException as error:
                lost = remote.status in ("cancelled", "lost")
                future.set_exception(
                    DigitizeError("the Dask cluster was lost, or has no workers") if lost else error
                )
            self._pending.discard(remote)

        remote = self._client.submit(call_on_cluster, self._limit, function, *arguments, pure=False)
        self._pending.add(remote)
        remote.add_done_callback(relay)
        return future

    def close(self) -> None:
        self._closed.set()
        self._client.close(timeout=1)

    def _watch(self) -> None:
        """Dask would wait for ever for a worker to join; a night's run must end and say so."""
        idle = 0.0
        with suppress(Exception):  # A scheduler that has gone cancels the jobs by itself.
            while not self._closed.wait(WATCH_EVERY):
                threads = sum(self._client.nthreads().values())
                self.slots, idle = max(1, threads), 0 if threads else idle + WATCH_EVERY
                if idle > self._limit:
                    self._client.cancel(list(self._pending))


def each_in_workers(
    name: str, orders: Iterable[tuple[Any, ...]], workers: int | None
) -> Iterator[tuple[tuple[Any, ...], Future[Any]]]:
    """Run the named job on each order's arguments, and yield each order with its answer."""
    waiting: deque[tuple[tuple[Any, ...], Future[Any]]] = deque()
    with closing(LocalExecutor(workers or default_workers(), DOCUMENT_TIME_LIMIT)) as executor:
        for order in orders:
            waiting.append((order, executor.submit(job, name, *order)))
            if len(waiting) > DOCUMENT_BACKLOG * executor.slots:
                wait([waiting[0][1]])
                yield waiting.popleft()
        wait([answer for _, answer in waiting])
    yield from waiting
