"""Store edits, and make a document's text and Parquet show them.

A page is marked as pending before its edits are stored, so whatever a kill cuts off is found.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.errors import UnreadableError
from digitize.page import Page
from digitize.store import staging
from digitize.store.conflicts import Admitted, admit
from digitize.store.covering import upright
from digitize.store.draft import Draft
from digitize.store.edits import Edit, PageId
from digitize.store.folder import held
from digitize.store.index import holders
from digitize.store.journal import CORRECTIONS, Journal, corrected_pages, marked
from digitize.store.results import Results
from digitize.store.tables import PageRow

#: Enough for each member of a team to have a page open.
DRAFTS_KEPT = 32


def draft_of(results: Results, row: PageRow) -> Draft:
    journal = Journal(results.out, PageId(row.sha256 or "", row.page or 0))
    # In this order, since the first edit keeps the reading before it changes the page.
    stored = results.page(row)
    edits = journal.edits()
    return _draft(journal, journal.reading(row) if edits else None, stored, edits)


def _draft(journal: Journal, reading: Page | None, stored: Page, edits: list[Edit]) -> Draft:
    """A run links its pages after their readings are kept. What it changed joins the reading."""
    draft = Draft(reading or stored, edits)
    if not reading or journal.pending.exists():
        return draft
    found = {region.box: region for region in stored.regions}
    changes = {
        block.region.number: linked
        for block in draft.blocks
        if (linked := found.get(upright(block.box, -reading.rotation)))
        and (linked.role, linked.continues) != (block.region.role, block.region.continues)
    }
    regions = tuple(
        replace(r, role=new.role, continues=new.continues) if (new := changes.get(r.number)) else r
        for r in reading.regions
    )
    return Draft(replace(reading, regions=regions), edits) if changes else draft


def record(
    results: Results, sha256: str, edits: Mapping[int, Sequence[Edit]]
) -> dict[int, Admitted]:
    """Take in each page's edits and rewrite it. A page that the document lacks is left out."""
    outcomes: dict[int, Admitted] = {}
    rows: dict[int | None, PageRow] = {}

    def change(stored: Page) -> Page:
        if not rows:  # Only now is the document's lock held.
            rows.update((row.page, row) for row in results.rows_of(edits))
        number = stored.number or 0
        outcomes[number] = _take(results.out, rows[number], lambda: stored, edits[number])
        return outcomes[number].draft.page()

    results.revise(edits, change, sha256=sha256)
    return outcomes


def record_only(
    results: Results, page: PageId, edit: Edit, drafts: dict[object, Draft]
) -> tuple[PageRow, Draft] | None:
    """Store an edit, and leave its page pending. None if the document lacks the page.

    `drafts` is the caller's to keep, and saves replaying the page's edits for the next one.
    """
    with held(results.out, results.lock):
        staging.publish(results)
        row = results.row(page.number)
        if not row or row.status == "failed" or row.sha256 != page.sha256:
            return None
        known = drafts.pop(key := (results, page, row.read_at), None)
        drafts[key] = _take(results.out, row, lambda: results.page(row), [edit], known).draft
    for old in list(drafts)[:-DRAFTS_KEPT]:
        del drafts[old]
    return row, drafts[key]


def _take(
    out: Path,
    row: PageRow,
    stored: Callable[[], Page],
    edits: Sequence[Edit],
    draft: Draft | None = None,
) -> Admitted:
    journal = Journal(out, PageId(row.sha256 or "", row.page or 0))
    with held(out, CORRECTIONS):
        earlier = journal.edits()
        if not draft or len(draft.edits) != len(earlier):
            reading = journal.reading(row) if earlier else None
            draft = _draft(journal, reading, stored(), earlier)
            if draft.reading is not reading and (earlier or edits):
                journal.keep_reading(draft.reading, row)
        outcome = admit(draft, edits)
        _store(journal, outcome)
    return outcome


def restore_roles(results: Results, sha256: str) -> None:
    """After a document's pages are linked: a role that a person gave outranks the run's guess."""
    for number in corrected_pages(results.out, sha256):
        with suppress(UnreadableError):  # The page has failed, and said why.
            if any(edit.role for edit in Journal(results.out, PageId(sha256, number)).edits()):
                record(results, sha256, {number: ()})


def record_unread(out: Path, page: PageId, edits: Sequence[Edit]) -> Admitted:
    """Keep the edits of a page that has not been read, for when it is."""
    journal = Journal(out, page)
    empty = Page("", page.number, "no_text", width=edits[0].width, height=edits[0].height)
    with held(out, CORRECTIONS):
        outcome = admit(Draft(empty, journal.edits()), edits)
        _store(journal, outcome)
    return outcome


def _store(journal: Journal, outcome: Admitted) -> None:
    if outcome.new:
        if not journal.pending.exists():
            write_bytes(journal.pending, b"")
        journal.write(outcome.draft.edits)


class Mending:
    """Rewrites some pages of one scan under every name that it has."""

    def __init__(self, out: Path, sha256: str, numbers: Collection[int]) -> None:
        self._journals = [Journal(out, PageId(sha256, number)) for number in numbers]
        self._counts = [len(journal.edits()) for journal in self._journals]
        self.holders = holders(out, sha256)
        for results in self.holders:
            behind = [row.page or 0 for row in results.rows_of(numbers) if _is_behind(results, row)]
            record(results, sha256, dict.fromkeys(behind, ()))

    def finish(self) -> None:
        """The pages are no longer pending, unless they have been edited again meanwhile."""
        for journal, count in zip(self._journals, self._counts, strict=True):
            with held(journal.out, CORRECTIONS):
                if len(edits := journal.edits()) == count:
                    journal.mark_if_done(edits)
                    journal.pending.unlink(missing_ok=True)


def mend(out: Path) -> list[str]:
    """Finish what a killed `correct` or `proof` began. Returns what went wrong."""
    problems = []
    for sha256, numbers in marked(out, "pending").items():
        try:
            Mending(out, sha256, numbers).finish()
        except UnreadableError as error:
            problems.append(f"corrections of the scan {sha256[:12]}: {error}")
    return problems


def _is_behind(results: Results, row: PageRow) -> bool:
    """A page that is right is left alone, so that its exports are not made again."""
    if row.status == "failed":
        return False
    draft = draft_of(results, row)
    return bool(draft.edits) and draft.page() != results.page(row)
