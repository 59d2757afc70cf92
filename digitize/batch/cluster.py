"""Run jobs on a Dask cluster, each still in a process that can be killed."""

import math
import multiprocessing
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from digitize.batch.executors import Answer, Arguments, Attempt, Deliver, Executor
from digitize.batch.workers import FOR_READING, StoppedError, Workers
from digitize.errors import DigitizeError, UnreadableError

#: The most jobs in one Dask task, which costs as much as a tenth of a page.
JOBS_A_DASK_TASK = 10
#: Seconds between counts of a cluster's workers.
WATCH_EVERY = 2.0

#: Those of a Dask worker, which serve one run after another.
_workers_here = Workers(FOR_READING)


class DaskExecutor(Executor):
    def __init__(self, address: str, idle_limit: float) -> None:
        """The run stops if the cluster has no workers for `idle_limit` seconds."""
        super().__init__()
        try:
            from distributed import Client

            self._client = Client(address, set_as_default=False, timeout=10)
        except ImportError as error:
            raise DigitizeError("--dask needs the `dask` extra: pip install '.[dask]'") from error
        except (OSError, ValueError) as error:
            raise DigitizeError(f"no Dask scheduler answers at {address}: {error}") from error
        self._pending: set[Any] = set()
        self.slots = max(1, sum(self._client.nthreads().values()))
        threading.Thread(target=self._watch, args=(idle_limit,), daemon=True).start()

    def close(self) -> None:
        super().close()
        self._client.close(timeout=1)

    def _submit(self, attempt: Attempt, calls: Sequence[Arguments], deliver: Deliver) -> None:
        # Each worker should get several tasks, so that they all finish together.
        size = min(JOBS_A_DASK_TASK, math.ceil(len(calls) / (4 * self.slots)))
        for first in range(0, len(calls), size):
            if self._closed.is_set():
                raise StoppedError
            some = calls[first : first + size]
            # In a `partial`, since Dask would look through plain arguments for its own objects.
            task = self._client.submit(partial(_attempt_on_cluster, attempt, some), pure=False)
            self._pending.add(task)
            task.add_done_callback(partial(self._relay, some, deliver))

    def _relay(self, calls: Sequence[Arguments], deliver: Deliver, task: Any) -> None:
        from distributed import KilledWorker

        try:
            answers = task.result()
        except KilledWorker:
            answers = [Answer(UnreadableError("every Dask worker that tried it died"))] * len(calls)
        except BaseException as error:
            lost = task.status in ("cancelled", "lost")
            cause = "was lost, or has no workers" if lost else f"could not run a job: {error}"
            answers = [Answer(DigitizeError(f"the Dask cluster {cause}"))] * len(calls)
        self._pending.discard(task)
        if not self._closed.is_set():
            for answered in zip(calls, answers, strict=True):
                deliver(answered)

    def _watch(self, idle_limit: float) -> None:
        """Dask would wait for ever for a worker to join; a night's run must end and say so."""
        idle = 0.0
        with suppress(Exception):  # A scheduler that has gone cancels the jobs by itself.
            while not self._closed.wait(WATCH_EVERY):
                threads = sum(self._client.nthreads().values())
                self.slots, idle = max(1, threads), 0 if threads else idle + WATCH_EVERY
                if idle > idle_limit:
                    self._client.cancel(list(self._pending))


def _attempt_on_cluster(attempt: Attempt, calls: Sequence[Arguments]) -> list[Answer[Any]]:
    # Dask's workers are daemons, which may not have children; ours end with their parent.
    multiprocessing.current_process().daemon = False
    return [attempt(_workers_here, arguments) for arguments in calls]
