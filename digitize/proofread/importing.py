"""`digitize correct`: take files of corrections into an output folder."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from digitize.errors import DigitizeError, UnreadableError
from digitize.proofread.scans import follow_pixels
from digitize.proofread.upkeep import catch_up
from digitize.store.conflicts import Admitted
from digitize.store.edits import Edit, PageId, read_edits
from digitize.store.folder import require_results
from digitize.store.index import holders
from digitize.store.journal import CORRECTIONS, Journal, marked
from digitize.store.mending import record, record_unread
from digitize.store.writing import prepare

_ByPage = dict[int, list[Edit]]


@dataclass
class Outcome:
    new: int = 0
    #: Edits that the folder had already.
    known: int = 0
    #: A message for each correction that a later file's has replaced.
    overruled: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def count(self, name: str, given: list[Edit], admitted: Admitted) -> None:
        self.new += sum(not edit.held for edit in admitted.new)
        self.known += len(given) - len(admitted.new)
        for new, standing in admitted.conflicts:
            sides = f"{name}: conflict: {_described(standing)} and {_described(new)}"
            if new.held:
                self.problems.append(f"{sides}; the first stays until settled in `digitize proof`")
            else:
                self.overruled.append(f"{sides}; the later holds, and the line's history has both")


def take_in(out: Path, path: Path) -> Outcome:
    """Every file is checked before anything is stored. A run may be going."""
    require_results(out)
    files = [read_edits(file) for file in _files(path)]
    prepare(out)
    outcome, unread = Outcome(), set[PageId]()
    for sha256, given in _by_scan(files):
        try:
            unread |= _take_in_scan(out, sha256, given, outcome)
        except UnreadableError as error:
            outcome.problems.append(f"the scan {sha256[:12]}: {error}")
    # Unread pages stay pending, for a run that is reading them at this moment.
    pending: dict[str, Collection[int]] = {
        sha256: [n for n in numbers if PageId(sha256, n) not in unread]
        for sha256, numbers in marked(out, "pending").items()
    }
    outcome.problems += catch_up(out, pending)
    return outcome


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise DigitizeError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    if (path / CORRECTIONS).is_dir():  # Another output folder.
        path /= CORRECTIONS
    if not (files := [file for file in path.rglob("[!.]*.json") if file.is_file()]):
        raise DigitizeError(f"{path} holds no files of corrections")
    return sorted(files, key=lambda file: (file.stat().st_mtime_ns, file))


def _by_scan(files: list[dict[PageId, list[Edit]]]) -> Iterator[tuple[str, _ByPage]]:
    """A book is rewritten once for all its pages, and again only for a page's later files."""
    rounds, seen = defaultdict[tuple[int, str], _ByPage](dict), Counter[PageId]()
    for page, edits in (entry for pages in files for entry in pages.items()):
        if edits:
            seen[page] += 1
            rounds[seen[page], page.sha256][page.number] = edits
    return ((sha256, given) for (_, sha256), given in sorted(rounds.items()))


def _take_in_scan(out: Path, sha256: str, given: _ByPage, outcome: Outcome) -> set[PageId]:
    """Returns the pages that the folder lacks."""
    for results in holders(out, sha256):
        for row in (row for row in results.rows() if row.page in given):
            page = PageId(sha256, row.page or 0)
            try:  # So that a damaged page does not stop the others.
                Journal(out, page).edits()
                results.words(row)
            except UnreadableError as error:
                outcome.problems.append(f"{results.source}, page {page.number}: {error}")
                del given[page.number]
            else:
                follow_pixels(out, row)
        for number, admitted in record(results, sha256, given).items():
            outcome.count(f"{results.source}, page {number}", given.pop(number), admitted)
    for number, edits in given.items():
        name = f"page {number} of the scan {sha256[:12]}"
        outcome.count(name, edits, record_unread(out, PageId(sha256, number), edits))
    if given:
        name = f"the scan {sha256[:12]}, page {', '.join(map(str, sorted(given)))},"
        outcome.problems.append(f"{name} is not in {out}; its corrections are kept for when it is")
    return {PageId(sha256, number) for number in given}


def _described(edit: Edit) -> str:
    maker = f"{edit.who}, " * bool(edit.who)
    return f"«{' / '.join(edit.texts)}» ({maker}{edit.when:%Y-%m-%d %H:%M:%S} UTC)"
