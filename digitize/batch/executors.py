"""Hand jobs to worker processes, and collect the answers."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

import loky

from digitize.batch.workers import StoppedError, Workers

Result = TypeVar("Result")
Arguments = tuple[Any, ...]
#: Bytes of memory to allow for each worker.
WORKER_MEMORY = 500 * 2**20
#: Bytes of memory to allow for the process that runs the flow.
COORDINATOR_MEMORY = 600 * 2**20
#: Seconds for work on a whole document, such as an export.
DOCUMENT_TIME_LIMIT = 3600.0
#: Jobs are handed out this many at a time, whenever fewer are waiting for a worker.
BACKLOG = 256
#: One worker is enough for so many waiting jobs, since a start costs as much as half of them.
SMALL_JOB = 30
#: Beyond those, another starts when each has this many jobs waiting.
JOBS_A_WORKER = 10
#: With fewer, it starts when they have waited for so many seconds, and will wait as long again.
LONGEST_WAIT = 2.0
#: Seconds between looks for answers. Waking for each would cost more than taking it in.
COLLECT_EVERY = 0.03
#: Seconds between looks at whether another worker should start.
HIRE_EVERY = 0.1
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Answer(Generic[Result]):
    """What a job returned, or what it raised."""

    outcome: Result | Exception

    def result(self) -> Result:
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


#: Calls a job's function in one of the workers.
Attempt = Callable[[Workers, Arguments], Answer[Any]]
Deliver = Callable[[tuple[Arguments, Answer[Any]]], None]


class Executor(ABC):
    #: How many jobs run at once.
    slots: int

    def __init__(self) -> None:
        self._closed = threading.Event()

    def each(
        self, function: Callable[..., Result], calls: Iterable[Arguments], limit: float
    ) -> Iterator[tuple[Arguments, Answer[Result]]]:
        """Yield each call's arguments with its answer, as they come. Threads may share it."""
        answers: SimpleQueue[tuple[Arguments, Answer[Result]]] = SimpleQueue()
        calls, unanswered = iter(calls), 0
        while True:
            if unanswered < BACKLOG + self.slots and (more := list(islice(calls, BACKLOG))):
                self._submit(partial(_attempt, limit, function), more, answers.put)
                unanswered += len(more)
            elif not unanswered:
                return
            else:
                unanswered -= 1
                yield self._next_of(answers)

    def starmap(
        self, function: Callable[..., Result], calls: Iterable[Arguments]
    ) -> Iterator[Result]:
        """The results of long jobs, as they come."""
        return (answer.result() for _, answer in self.each(function, calls, DOCUMENT_TIME_LIMIT))

    def close(self) -> None:
        """Kill the jobs that are running, and drop those that wait."""
        self._closed.set()

    @abstractmethod
    def _submit(self, attempt: Attempt, calls: Sequence[Arguments], deliver: Deliver) -> None: ...

    def _next_of(self, answers: SimpleQueue[Result]) -> Result:
        while answers.empty():
            if self._closed.wait(COLLECT_EVERY) and answers.empty():
                raise StoppedError
        return answers.get()


class LocalExecutor(Executor):
    def __init__(self, workers: int | None, modules: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.slots, self._workers = workers or default_workers(), Workers(modules)
        self._jobs: SimpleQueue[tuple[Attempt, Arguments, Deliver] | None] = SimpleQueue()
        self._answered = 0
        threading.Thread(target=self._hire, args=(workers or 1,), daemon=True).start()

    def close(self) -> None:
        super().close()
        self._workers.close()
        for _ in range(self.slots):
            self._jobs.put(None)

    def _submit(self, attempt: Attempt, calls: Sequence[Arguments], deliver: Deliver) -> None:
        for arguments in calls:
            self._jobs.put((attempt, arguments, deliver))

    def _hire(self, at_once: int) -> None:
        """Start each worker once there is work enough to repay its start."""
        for hired in range(self.slots):
            since, answered = time.monotonic(), self._answered
            enough = SMALL_JOB + hired * JOBS_A_WORKER
            while hired >= at_once and (waiting := self._jobs.qsize()) <= enough:
                waited = time.monotonic() - since
                if not waiting:
                    since, answered = time.monotonic(), self._answered
                elif min(waited, waited * waiting / (self._answered - answered + 1)) > LONGEST_WAIT:
                    break
                if self._closed.wait(HIRE_EVERY):
                    return
            threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        for attempt, arguments, deliver in iter(self._jobs.get, None):
            answer = attempt(self._workers, arguments)
            if isinstance(answer.outcome, StoppedError):
                return
            self._answered += 1
            deliver((arguments, answer))


def default_workers(limit_files: tuple[str, ...] = _MEMORY_LIMITS) -> int:
    """One for each core that a container allows, as far as its memory goes."""
    texts = [path.read_text().strip() for path in map(Path, limit_files) if path.exists()]
    fitting = [
        (int(text) - COORDINATOR_MEMORY) // WORKER_MEMORY for text in texts if text.isdigit()
    ]
    return max(1, min([int(loky.cpu_count()), *fitting]))


def each_in_workers(
    function: Callable[..., Result], calls: Iterable[Arguments], workers: int | None
) -> Iterator[tuple[Arguments, Answer[Result]]]:
    """`Executor.each` for work on whole documents, in workers that last as long as it does."""
    with closing(LocalExecutor(workers)) as executor:
        yield from executor.each(function, calls, DOCUMENT_TIME_LIMIT)


def _attempt(
    limit: float, function: Callable[..., Result], workers: Workers, arguments: Arguments
) -> Answer[Result]:
    try:
        return Answer(workers.call(limit, function, *arguments))
    except Exception as error:
        return Answer(error)
