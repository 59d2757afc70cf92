"""How an output folder stands."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from digitize.batch.summary import DOUBTFUL_HEADING, Doubtful, Failure, Summary, failure_lines
from digitize.batch.wording import listed, page_name, plain
from digitize.ingest.names import file_name
from digitize.page import Status
from digitize.store import index
from digitize.store.database import connect


@dataclass(frozen=True)
class Standing:
    documents: int
    counts: dict[str, int]
    last_run: Summary | None
    failures: list[Failure]
    #: Pages that no run will try again, since their scans have been removed.
    past_failures: list[Failure]
    damaged: list[str]
    no_text: list[str]
    doubtful: list[Doubtful]

    def lines(self, most: int) -> Iterator[str]:
        counts = ", ".join(f"{count} {name}" for name, count in self.counts.items())
        yield f"{self.documents} documents, {sum(self.counts.values())} pages: {counts}"
        if last := self.last_run:
            yield plain(
                f"Last run: {last.started}, on {last.scans}, {last.outcome}: {last.counts()}"
            )
        yield from failure_lines(self.failures, most)
        yield from listed("Failed, in scans that are gone", self.past_failures, most)
        yield from listed("Damaged", self.damaged, most)
        yield from listed("Ink but no text", self.no_text, most)
        yield from last.notices(most) if last else ()
        yield from listed(DOUBTFUL_HEADING, self.doubtful, most)


def status_of(out: Path, most: int) -> Standing:
    with connect(out, "") as db:

        def select(columns: str, rest: str = "") -> list[Any]:
            return db.execute(f"select {columns} from pages where not replaced {rest}").fetchall()

        documents = select("count(distinct source)")[0][0]
        counts = dict.fromkeys(get_args(Status), 0) | dict(select("status, count(*)", "group by 1"))
        failed = select("source, page, error, root", "and status = 'failed' order by all")
        no_text = select("source, page", "and status = 'no_text' order by all")
    last = Summary.load(out)
    # A failed export, or a failed second reading of a good page, has no row of its own.
    failures = {(each.source, each.page): each for each in last.failures} if last else {}
    past = []
    for source, page, error, root in failed:
        failure = Failure(source, page, error, known=True)
        if (source, page) in failures:
            continue
        if os.path.lexists(Path(file_name(root), file_name(source))):
            failures[source, page] = failure
        else:
            past.append(failure)
    doubtful = [
        Doubtful(page.errors, page.confidence or 0, page.unread, page.source, page.page)
        for page in index.ranked(out, limit=most)
        if page.page and page.status in ("ok", "no_text")
    ]
    return Standing(
        documents,
        counts,
        last,
        list(failures.values()),
        past,
        index.damaged(out),
        [page_name(*page) for page in no_text],
        doubtful,
    )
