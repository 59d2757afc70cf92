"""`digitize correct`: take a file of corrections into an output folder."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from digitize.errors import UnreadableError
from digitize.export.exports import export_document
from digitize.store.correcting import apply_corrections
from digitize.store.corrections import Correction, store_corrections
from digitize.store.database import connect
from digitize.store.folder import locked, require_results
from digitize.store.results import Results


def take_in(out: Path, corrections: list[Correction]) -> Iterator[str]:
    """Keep them, and rewrite each result and export that they touch. Yields what went wrong."""
    require_results(out)
    by_scan = defaultdict(list)
    for correction in corrections:
        by_scan[correction.sha256].append(correction)
    with locked(out):
        holders = _holders(out, list(by_scan))
        for sha256, added in by_scan.items():
            store_corrections(out, sha256, added)
            done: set[int | None] = set()
            for results in holders[sha256]:
                done |= _rewrite(results, added)
                try:
                    export_document(results, results.outdated_exports(()))
                except UnreadableError as error:
                    yield f"{results.source}: its PDF could not be renewed: {error}"
            for page in sorted({correction.page for correction in added} - done):
                missing = f"page {page} of the scan {sha256[:12]} is not in {out}"
                yield f"{missing}; its corrections are kept for when it is"


def _holders(out: Path, hashes: list[str]) -> dict[str, list[Results]]:
    """The same scan may be there under several names, and among the replaced ones."""
    holders = defaultdict(list)
    sql = "select distinct sha256, source, replaced from pages where sha256 in (select unnest(?))"
    with connect(out, sql) as db:
        for sha256, source, replaced in db.execute(sql, [hashes]).fetchall():
            holders[sha256].append(Results(out, source, sha256 if replaced else None))
    return holders


def _rewrite(results: Results, added: list[Correction]) -> set[int | None]:
    rows, done = results.rows(), set[int | None]()
    wanted = {correction.page for correction in added}
    for index, row in enumerate(rows):
        if row.page in wanted and row.status != "failed":
            page = apply_corrections(results.page(row), added)
            results.write_page(page, row.sha256 or "", row.text)
            rows[index] = replace(
                row, status=page.status, text=page.text, confidence=page.confidence
            )
            done.add(row.page)
    results.write_rows(rows)
    return done
