"""The progress bar of a run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from digitize.batch.summary import Summary

#: Seconds.
REDRAW_EVERY = 0.25


@contextmanager
def progress_bar(summary: Summary) -> Iterator[None]:
    console, ended = Console(stderr=True), threading.Event()
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "pages, {task.fields[rate]:.1f} a second,",
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    pages = bar.add_task("", rate=0.0)

    def follow() -> None:
        while console.is_terminal and not ended.wait(REDRAW_EVERY):
            rate = bar.tasks[0].speed or 0.0
            bar.update(
                pages, total=summary.expected, completed=summary.done, rate=rate, refresh=True
            )

    with bar:
        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
