"""Run tasks in threads, while the flow's own thread shows progress and heeds Cancel."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any
from uuid import UUID

import httpx
from prefect import Task, get_client
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound
from prefect.futures import PrefectFuture

from digitize.batch.batches import PAGES_A_BATCH, Batch
from digitize.batch.run import Run
from digitize.batch.summary import PROGRESS_LOG
from digitize.batch.workers import StoppedError
from digitize.errors import PagesFailedError

#: Seconds between the records that a progress bar follows.
PROGRESS_EVERY = 0.25
#: Seconds between calls to Prefect, to learn of a Cancel and to show progress.
ASK_EVERY = 3.0
#: Seconds to wait for the server to record the last task.
RECORDING_LIMIT = 15.0
#: Seconds between looks at whether it has.
RECORDING_POLL = 0.1
#: While one task ends and another starts, the next one's pages keep the workers busy.
FEWEST_TASKS_AT_ONCE = 2
#: A cluster may grow after the plan. Enough more tasks run for each worker to have so many pages.
PAGES_A_WORKER = 8

_progress = logging.getLogger(PROGRESS_LOG)
_progress.propagate = False  # Its records are too many for any other log.


class Watch:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._ended: SimpleQueue[PrefectFuture[Any]] = SimpleQueue()
        self._next_ask = time.monotonic() + ASK_EVERY
        self._shown = 0
        self._last_task: UUID | None = None
        self._bar: UUID = create_progress_artifact(0, description="Pages read")  # type: ignore[assignment]

    def one(self, task: Task[..., Any]) -> Any:
        task.submit(self._run).add_done_callback(self._ended.put)
        return self._next_result()

    def each(self, task: Task[..., Any], batches: Iterable[Batch]) -> None:
        running = 0
        for batch in batches:
            more = self._run.executor.slots * PAGES_A_WORKER // PAGES_A_BATCH
            while running >= FEWEST_TASKS_AT_ONCE + more:
                running -= 1
                self._next_result()
            task.submit(self._run, batch).add_done_callback(self._ended.put)
            running += 1
        for _ in range(running):
            self._next_result()
        self._show_progress(100)

    def wait_until_recorded(self) -> None:
        """The server records tasks in the background, and ours ends with this process."""
        deadline = time.monotonic() + RECORDING_LIMIT
        with get_client(sync_client=True) as client, suppress(httpx.HTTPError):
            while self._last_task and time.monotonic() < deadline:
                time.sleep(RECORDING_POLL)
                with suppress(ObjectNotFound):
                    if (state := client.read_task_run(self._last_task).state) and state.is_final():
                        return

    def _next_result(self) -> Any:
        while True:
            summary = self._run.summary
            counts = {"done": summary.done, "total": summary.expected}
            _progress.debug("%(done)d of %(total)d", counts, extra=counts)
            if time.monotonic() > self._next_ask:
                share = min(100, 100 * summary.done // summary.expected) if summary.expected else 0
                self._heed_cancel()
                self._show_progress(share)
                self._next_ask = time.monotonic() + ASK_EVERY
            try:
                future = self._ended.get(timeout=PROGRESS_EVERY)
            except Empty:
                continue
            self._last_task = future.task_run_id
            with suppress(PagesFailedError):  # That task shows as Failed, and the others go on.
                return future.result()
            return None

    def _heed_cancel(self) -> None:
        """Prefect signals a deployment's process, but nothing tells a flow that was just called."""
        context = FlowRunContext.get()
        assert context and context.flow_run
        with suppress(httpx.HTTPError):  # A server that is away for a while stops no reading.
            state = context.client.read_flow_run(context.flow_run.id).state  # type: ignore[union-attr]
            if state and (state.is_cancelling() or state.is_cancelled()):
                raise StoppedError

    def _show_progress(self, share: int) -> None:
        if share > self._shown:
            with suppress(httpx.HTTPError):
                update_progress_artifact(self._bar, share)
            self._shown = share
