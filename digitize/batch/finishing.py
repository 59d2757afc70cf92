"""A run's last step: what concerns the folder as a whole, and the summary."""

import logging
from contextlib import suppress

from digitize.batch.exporting import export_forms
from digitize.batch.run import Run
from digitize.batch.summary import FINISHED
from digitize.errors import UnreadableError
from digitize.store import index
from digitize.store.mending import mend

log = logging.getLogger(__name__)


def finish(run: Run) -> None:
    out, summary = run.request.out, run.summary
    run.fail_in_folder("corrections", mend(out))  # Some may have come in before their rows.
    run.fail_in_folder("xlsx", export_forms(out, run.executor))
    if summary.done or summary.renamed:
        # A worker that dies here loses nothing: the first query makes the copies that are missing.
        with suppress(UnreadableError):
            index.refresh(out, run.executor.starmap)
    summary.failures.sort(key=lambda failure: (failure.source, failure.page or 0))
    # Failures count as known only now, since a run that is cut off tells nobody of them.
    run.ledger.record_reported(summary.failures)
    run.end(FINISHED)
    log.info("%s", "\n".join(summary.lines()))
