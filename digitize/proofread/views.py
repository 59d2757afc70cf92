"""What the front end is told, by the desk and by the report alike."""

import cmath
import math
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from digitize.store import index
from digitize.store.blocks import WORDLESS, DraftLine
from digitize.store.covering import upright
from digitize.store.draft import Draft
from digitize.store.edits import Edit, is_done
from digitize.store.journal import marked
from digitize.store.tables import PageRow

Json = dict[str, Any]
#: Pages on the work list, beside those that failed.
WORK = 100
#: The most pages that failed which it shows.
FAILURES = 50
#: Pages fetched at a time, in looking for those that are not done.
RANKED_AT_ONCE = 1000


def version_of(row: PageRow, edits: int) -> str:
    return f"{row.sha256}-{row.read_at.timestamp()}-{edits}"


def page_view(row: PageRow, draft: Draft) -> Json:
    regions = [
        {
            "role": block.region.role,
            "box": upright(block.box, -draft.reading.rotation),
            "cells": block.has_cells,
            "lines": list(map(_line, block.lines)),
        }
        for block in draft.blocks
        if block.lines or block.region.role in WORDLESS
    ]
    facts = "source", "sha256", "page", "status", "error", "width", "height"
    return {name: getattr(row, name) for name in facts} | {
        "page": row.page or 1,
        "status": draft.page().status,
        "rotation": row.rotation or 0,
        "reading": version_of(row, 0),
        "version": version_of(row, len(draft.edits)),
        "done": is_done(draft.edits),
        "regions": regions,
        "edits": [_edit(draft, edit) for edit in draft.edits],
    }


def _line(line: DraftLine) -> Json:
    turns = (cmath.rect(1, math.radians(char.angle)) for word in line.words for char in word.chars)
    words = [[w.text, _floor(w.confidence), w.box, w.column, w.corrected] for w in line.words]
    return {
        "words": [] if line.removed else words,
        "boxes": [word.box for word in line.words] if line.removed else [],
        "angle": round(math.degrees(cmath.phase(sum(turns))), 2),
        "read": line.read,
        "versions": [[version.edit.id, version.text] for version in line.versions],
    }


def _floor(confidence: float) -> float:
    """Rounding could take an unsure word for a sure one."""
    return math.floor(confidence * 1000) / 1000


def _edit(draft: Draft, edit: Edit) -> Json:
    view: Json = {name: getattr(edit, name) for name in ("id", "who", "kind", "texts", "role")}
    view |= {"when": edit.when.isoformat(), "undoes": edit.undoes, "state": "stands"}
    view["places"] = [{"was": place.was} for place in edit.places]
    if edit.id in draft.undone:
        view["state"] = "undone"
    elif edit.held:
        view |= {"state": "held", "now": _now(draft, edit)}
    elif edit.id in draft.stray:
        view["state"] = "stray"
    return view


def _now(draft: Draft, edit: Edit) -> list[Json]:
    """The places of an edit that would put a held one in force."""
    places = []
    for place, runs in zip(edit.places, draft.under(edit), strict=True):
        places += [
            {"boxes": [word.box for word in words], "was": " ".join(w.text for w in words).strip()}
            for _, words in runs
        ] or [{"boxes": place.boxes, "was": ""}]
    return places


def work_list(out: Path) -> list[Json]:
    """Pages that failed, and then those with the most words wrong or unread that are not done."""
    done = marked(out, "done")
    left = (p for p in _ranked(out) if p.page not in done.get(p.sha256 or "", ()))
    pages = chain(index.failed_pages(out, FAILURES), islice(left, WORK))
    return [page._asdict() for page in pages]


def _ranked(out: Path) -> Iterator[index.Listed]:
    for offset in count(0, RANKED_AT_ONCE):
        pages = index.ranked(out, limit=RANKED_AT_ONCE, offset=offset)
        yield from (page for page in pages if page.status in ("ok", "no_text"))
        if len(pages) < RANKED_AT_ONCE:
            return


def document_list(out: Path) -> list[list[Any]]:
    """Each one's source, pages, failures, expected errors, and the pages that are done."""
    marks = marked(out, "done")
    return [
        [source, pages, failed, round(errors, 1) if len(done) < pages else 0, done]
        for source, sha256, pages, failed, errors, *_ in index.listing(out)
        for done in [marks.get(sha256 or "", [])]
    ]
