"""The progress bar of a run, which follows the flow's log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from digitize.batch.process import is_verbose
from digitize.batch.summary import PROGRESS_LOG


@contextmanager
def progress_bar() -> Iterator[None]:
    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "pages, {task.fields[rate]:.1f} a second,",
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        auto_refresh=False,
        disable=is_verbose() or not console.is_terminal,
    )
    pages = bar.add_task("", total=None, rate=0.0)

    class Follower(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            done, total, rate = vars(record)["done"], vars(record)["total"], bar.tasks[0].speed
            bar.update(pages, total=total or None, completed=done, rate=rate or 0.0, refresh=True)

    log = logging.getLogger(PROGRESS_LOG)
    log.setLevel(logging.DEBUG)
    log.addHandler(Follower())
    with bar:
        yield
