"""A run, working in the background from the moment it is made."""

import sqlite3
import threading
import time
from contextlib import ExitStack, closing, suppress
from contextvars import ContextVar
from types import TracebackType
from typing import ClassVar

from digitize.batch.coordinator import Coordinator
from digitize.batch.executors import DaskExecutor, Executor, LocalExecutor, default_workers
from digitize.batch.request import Request
from digitize.batch.summary import Summary
from digitize.errors import DigitizeError
from digitize.ingest.names import source_name
from digitize.store.folder import locked


class Run:
    """Use it in a `with` block: leaving the block stops whatever is still going on."""

    #: The command line starts its run before Prefect has loaded, and leaves it here for the flow.
    handed_over: ClassVar[ContextVar["Run | None"]] = ContextVar("handed_over", default=None)

    def __init__(self, request: Request) -> None:
        self.request = request = request.checked()
        self.summary = Summary(source_name(str(request.scans)))
        self._stopping, self._ended = threading.Event(), threading.Event()
        self._error: BaseException | None = None
        with ExitStack() as resources:
            try:
                resources.enter_context(locked(request.out))
                executor = resources.enter_context(closing(_executor(request)))
                (request.out / "pages").mkdir(exist_ok=True)
                self.summary.save(request.out)
                self._coordinator = Coordinator(request, executor, self.summary)
            except (OSError, sqlite3.Error) as error:
                raise self._cannot_write(error) from error
            self._resources = resources.pop_all()
        threading.Thread(target=self._work, daemon=True).start()

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.stop()

    def stop(self) -> None:
        """Save what is done, and end the workers."""
        self._stopping.set()
        self._ended.wait()

    def wait(self, seconds: float | None = None) -> bool:
        """True once the run has ended. Raises what stopped it, if anything did."""
        ended = self._ended.wait(seconds)
        if ended and self._error:
            raise self._error
        return ended

    def _work(self) -> None:
        start, outcome = time.monotonic(), "finished"
        try:
            with closing(self._coordinator.steps()) as steps:
                if any(self._stopping.is_set() for _ in steps):
                    outcome, self._error = "interrupted", DigitizeError("the run was interrupted")
        except Exception as error:
            writing = isinstance(error, OSError | sqlite3.Error)
            self._error = self._cannot_write(error) if writing else error
            outcome = f"stopped: {self._error}"
        finally:
            self.summary.outcome, self.summary.seconds = outcome, time.monotonic() - start
            with self._resources, suppress(OSError):  # On a full disk, the first error is the news.
                self.summary.save(self.request.out)
            self._ended.set()

    def _cannot_write(self, error: Exception) -> DigitizeError:
        return DigitizeError(
            f"cannot write to {self.request.out}: {getattr(error, 'strerror', None) or error}"
        )


def _executor(request: Request) -> Executor:
    if request.dask:
        return DaskExecutor(request.dask, request.time_limit)
    return LocalExecutor(request.workers or default_workers(), request.time_limit)
