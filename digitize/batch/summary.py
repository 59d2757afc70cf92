"""What a run did. It is kept in the output folder for `digitize status`."""

import heapq
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.batch.wording import MOST_LISTED, listed, page_name, plain
from digitize.errors import PagesFailedError
from digitize.store.folder import STATE, is_locked
from digitize.store.tables import PageRow, expected_errors

RUNNING = "running"
FINISHED = "finished"
KILLED = "killed before it ended"
#: The logger whose records carry how many pages are done, and how many there are.
PROGRESS_LOG = "digitize.progress"
DOUBTFUL_HEADING = "Least confident: words probably wrong or unread, confidence, share unread"
#: A run's summary names a page if it has at least this many words wrong or unread.
WORTH_A_LOOK = 1.0
_FILE = Path(STATE, "last-run.json")


@dataclass(frozen=True)
class Failure:
    source: str
    page: int | None
    error: str
    #: Of the file; or the message, if it is no one file's failure.
    sha256: str | None = None
    #: Whether an earlier run has reported that this page of these bytes fails.
    known: bool = False

    def __str__(self) -> str:
        return plain(f"{page_name(self.source, self.page)}: {self.error}")


@dataclass(frozen=True, order=True)
class Doubtful:
    """A page, ranked by what is probably wrong or missing in it."""

    expected_errors: float
    confidence: float
    unread: float
    source: str
    page: int

    def __str__(self) -> str:
        figures = f"{self.expected_errors:5.1f}  {self.confidence:.2f}  {self.unread:4.0%}"
        return f"{figures}  {page_name(self.source, self.page)}"


@dataclass
class Summary:
    scans: str
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    outcome: str = RUNNING
    #: Its id in Prefect.
    flow_run: str | None = None
    seconds: float = 0.0
    ok: int = 0
    blank: int = 0
    no_text: int = 0
    unchanged: int = 0
    #: Pages to attempt, once the plan is made.
    expected: int = 0
    #: Whether SCANS held no documents at all.
    empty: bool = False
    failures: list[Failure] = field(default_factory=list)
    #: The worst of the pages that were read, worst first.
    doubtful: list[Doubtful] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    still_copying: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    vanished: list[str] = field(default_factory=list)
    edits_set_aside: list[str] = field(default_factory=list)

    @property
    def done(self) -> int:
        """Pages attempted in this run."""
        return self.ok + self.blank + self.no_text + len(self.failures)

    @property
    def new_failures(self) -> list[Failure]:
        return [failure for failure in self.failures if not failure.known]

    def count(self, row: PageRow) -> None:
        """Add a page that was read."""
        setattr(self, row.status, getattr(self, row.status) + 1)
        errors = expected_errors(len((row.text or "").split()), row.confidence, row.unread or 0)
        if errors >= WORTH_A_LOOK:
            page = Doubtful(errors, row.confidence or 0, row.unread or 0, row.source, row.page or 0)
            self.doubtful = heapq.nlargest(MOST_LISTED, [*self.doubtful, page])

    def counts(self) -> str:
        return (
            f"{self.ok} read, {self.blank} blank, {self.no_text} with no text, "
            f"{len(self.failures)} failed, {self.unchanged} unchanged"
        )

    def lines(self) -> Iterator[str]:
        """For the terminal, Prefect's log and notifications alike."""
        rate = self.done / max(self.seconds, 1e-3)
        yield f"Pages: {self.counts()}, in {self.seconds:.1f} s ({rate:.1f} a second)"
        if self.outcome != FINISHED:
            yield plain(f"The run did not finish ({self.outcome})")
        yield from failure_lines(self.failures)
        yield from listed(DOUBTFUL_HEADING, self.doubtful)
        yield from self.notices()

    def notices(self, most: int = MOST_LISTED) -> Iterator[str]:
        if self.empty:
            yield plain(f"{self.scans} is empty: it holds no documents. Is its disk mounted?")
        lists = {
            "Still being copied, and left for the next run": self.still_copying,
            "Names reused; the earlier results are in replaced/": self.replaced,
            "Renamed, with their results": self.renamed,
            "Failed before, and now gone": self.vanished,
            "Edited text, copied to replaced/ before it was rewritten": self.edits_set_aside,
            "Ignored, as not documents": self.ignored,
        }
        for heading, names in lists.items():
            yield from listed(heading, names, most)

    def save(self, out: Path) -> None:
        write_bytes(out / _FILE, json.dumps(asdict(self), indent=1).encode())

    @classmethod
    def load(cls, out: Path) -> "Summary | None":
        """The last run's, unless its file is missing or damaged."""
        try:
            stored = json.loads((out / _FILE).read_bytes())
            last = cls(**stored)
            last.failures = [Failure(**each) for each in stored["failures"]]
            last.doubtful = [Doubtful(**each) for each in stored.get("doubtful", ())]
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError):
            return None
        # It is read a second time, since the run may have ended since the first.
        if last.outcome == RUNNING and not is_locked(out):
            if json.loads((out / _FILE).read_bytes()) != stored:
                return cls.load(out)
            last.outcome = KILLED
        return last


class NewFailuresError(PagesFailedError):
    summary: Summary


def failure_lines(failures: Sequence[Failure], most: int = MOST_LISTED) -> Iterator[str]:
    yield from listed("Failed, and new", [each for each in failures if not each.known], most)
    yield from listed("Failed, as known", [each for each in failures if each.known], most)
