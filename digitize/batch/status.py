"""How an output folder stands."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from digitize.batch.summary import Failure, Summary
from digitize.page import Status
from digitize.store.database import connect
from digitize.store.folder import is_locked


@dataclass(frozen=True)
class Standing:
    documents: int
    counts: dict[str, int]
    last_run: Summary | None
    failures: list[Failure]
    no_text: list[tuple[str, int]]
    least_confident: list[tuple[float, str, int]]


def status_of(out: Path, most: int) -> Standing:
    with connect(out, "") as db:

        def select(columns: str, rest: str = "") -> list[Any]:
            return db.execute(f"select {columns} from pages where not replaced {rest}").fetchall()

        documents = select("count(distinct source)")[0][0]
        counts = dict.fromkeys(get_args(Status), 0) | dict(select("status, count(*)", "group by 1"))
        failures = [
            Failure(*row)
            for row in select("source, page, error", "and status = 'failed' order by all")
        ]
        no_text = select("source, page", "and status = 'no_text' order by all")
        unsure = select(
            "confidence, source, page", f"and status = 'ok' order by all limit {min(most, 10)}"
        )
    if last := Summary.load(out):
        # A failed export, or a failed second reading of a good page, has no row of its own.
        failures = list(dict.fromkeys(failures + last.failures))
        if last.outcome == "running" and not is_locked(out):
            last.outcome = "killed before it ended"
    return Standing(documents, counts, last, failures, no_text, unsure)
