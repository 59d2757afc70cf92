"""What a run did. It is kept in the output folder for `digitize status`."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.store.folder import STATE

_FILE = Path(STATE, "last-run.json")


@dataclass(frozen=True)
class Failure:
    source: str
    page: int | None
    error: str


@dataclass
class Summary:
    scans: str
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    #: "running" until it ends, so a run that was killed outright stays "running".
    outcome: str = "running"
    seconds: float = 0.0
    ok: int = 0
    blank: int = 0
    no_text: int = 0
    unchanged: int = 0
    #: A guess until every file has been opened.
    expected: int = 0
    failures: list[Failure] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    still_copying: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    edits_set_aside: list[str] = field(default_factory=list)

    @property
    def done(self) -> int:
        """Pages attempted in this run."""
        return self.ok + self.blank + self.no_text + len(self.failures)

    def counts(self) -> str:
        return (
            f"{self.ok} read, {self.blank} blank, {self.no_text} with no text, "
            f"{len(self.failures)} failed, {self.unchanged} unchanged"
        )

    def notices(self) -> dict[str, list[str]]:
        """The lists that have anything in them, by heading."""
        lists = {
            "Still being copied, and left for the next run": self.still_copying,
            "Names reused; the earlier results are in replaced/": self.replaced,
            "Edited text, copied to replaced/ before it was rewritten": self.edits_set_aside,
            "Ignored, as not documents": self.ignored,
        }
        return {heading: names for heading, names in lists.items() if names}

    def save(self, out: Path) -> None:
        write_bytes(out / _FILE, json.dumps(asdict(self), ensure_ascii=False, indent=1).encode())

    @classmethod
    def load(cls, out: Path) -> "Summary | None":
        if not (out / _FILE).exists():
            return None
        stored = json.loads((out / _FILE).read_bytes())
        return cls(**stored | {"failures": [Failure(**failure) for failure in stored["failures"]]})
