"""One file's part in a run: which of its pages need reading, and its rows so far."""

from dataclasses import dataclass, field, replace

from digitize.batch.orders import Contents, Order
from digitize.store.results import Results
from digitize.store.tables import Origin, PageRow


@dataclass(eq=False)
class Intake:
    order: Order
    results: Results
    #: By the monotonic clock, when the file will have stood unchanged for long enough.
    settled: float
    #: Whether the output folder has nothing under this name.
    is_new: bool
    #: What went wrong at a first look, which the file or its one page may have caused.
    mishap: str | None = None
    #: By page number; None stands for the file as a whole.
    rows: dict[int | None, PageRow] = field(default_factory=dict)
    unsaved: bool = False
    #: Pages that are waiting or being read.
    outstanding: int = 0
    #: Whether every page so far was read from a file that stayed as it was.
    flawless: bool = True

    @property
    def origin(self) -> Origin:
        return self.order.origin

    def reconcile(self, contents: Contents) -> bool:
        """Take up the earlier results that still hold. True if another document's were retired."""
        self.order = self.order.hashed(contents.sha256)
        if self.is_new:
            return False
        earlier = [row for row in self.results.rows() if row.status != "failed"]
        retired = bool(earlier and contents.sha256 and earlier[0].sha256 != contents.sha256)
        if retired:
            self.results.retire(earlier[0].sha256 or "")
        else:
            self.rows = {row.page: replace(row, root=self.origin.root) for row in earlier}
            self.unsaved = any(row.root != self.origin.root for row in earlier)
        if contents.sha256:
            self.results.clear_unrecorded(
                contents.sha256, {n for n in self.rows if n}, contents.pages
            )
        return retired

    def is_current(self, number: int) -> bool:
        row = self.rows.get(number)
        return bool(row and row.settings == self.origin.settings and self.results.has_page(number))

    def add(self, row: PageRow) -> None:
        failed = row.status == "failed"
        self.flawless &= not failed
        # A failure today does not undo an earlier reading of the same bytes.
        if not (failed and (row.page in self.rows or (row.page is None and self.rows))):
            self.rows[row.page], self.unsaved = row, True

    def save(self) -> None:
        if self.unsaved:
            self.results.write_rows(self.rows.values())
            self.unsaved = False
