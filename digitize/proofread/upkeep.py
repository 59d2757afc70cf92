"""What follows an edit and may take a while: the scan's other names, its pixels, its exports."""

from collections.abc import Collection
from pathlib import Path

from digitize.errors import UnreadableError
from digitize.export.exports import export_collection, export_document
from digitize.proofread.scans import follow_pixels
from digitize.store.mending import Mending


def catch_up(out: Path, pages: dict[str, Collection[int]]) -> list[str]:
    """For these pages, by their scan's hash. Returns what went wrong."""
    problems = []
    for sha256, numbers in pages.items():
        try:
            mending = Mending(out, sha256, numbers)
        except UnreadableError as error:
            problems.append(str(error))
            continue
        for results in mending.holders:
            for row in (row for row in results.rows() if row.page in numbers):
                follow_pixels(out, row)
            try:
                export_document(results, results.outdated_exports(()))
            except UnreadableError as error:
                problems.append(f"{results.source}: an export could not be renewed: {error}")
        mending.finish()
    try:
        export_collection(out)
    except UnreadableError as error:
        problems.append(str(error))
    return problems
