"""A stand-in for the job that reads a page. It takes a page's time, and next to no CPU."""

import os
import pickle
import time
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from digitize.batch import jobs
from digitize.batch.files import File, PageResult
from digitize.batch.request import Request
from digitize.store.results import Results
from digitize.store.tables import PageRow

PAGE_SECONDS = 0.045
#: Names the file of real pages' rows, which the stand-in hands back in turn.
ROWS = "DIGITIZE_SAMPLE_ROWS"


def read_page(request: Request, file: File, number: int, _again: bool, alone: bool) -> PageResult:
    time.sleep(PAGE_SECONDS)
    sample = _samples()[(number + file.stamp.size) % len(_samples())]
    row = replace(sample, **vars(file.origin), page=number, read_at=datetime.now(UTC))
    results = Results(request.out, row.source)
    return PageResult(
        row, False, jobs.store(request, results, file.origin, [row]) if alone else None
    )


@cache
def _samples() -> list[PageRow]:
    return pickle.loads(Path(os.environ[ROWS]).read_bytes())
