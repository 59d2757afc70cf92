"""Take edits into a page, so that none overwrites words that its maker never saw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from digitize.store.covering import squeezed
from digitize.store.draft import Draft
from digitize.store.edits import Edit


class Conflict(NamedTuple):
    #: If it is not `held`, it has overruled the other.
    new: Edit
    standing: Edit


class Admitted(NamedTuple):
    draft: Draft
    new: list[Edit]
    conflicts: list[Conflict]


def admit(draft: Draft, edits: Sequence[Edit]) -> Admitted:
    """An edit that was seen before changes nothing. One that conflicts is kept, but held."""
    new, conflicts = [], []
    stored = {edit.id for edit in draft.edits}
    # Edits that come together, from one file, were made in knowledge of each other.
    companions = {edit.id for edit in edits}
    for edit in edits:
        if edit.id in stored:
            continue
        if standing := _unseen(draft, edit, companions):
            edit = replace(edit, held=not _overrules(edit, standing))
            conflicts.append(Conflict(edit, standing))
        edit = draft.pinned(edit)
        draft = draft.adding(edit)
        stored.add(edit.id)
        new.append(edit)
    return Admitted(draft, new, conflicts)


def _unseen(draft: Draft, edit: Edit, companions: set[str]) -> Edit | None:
    """The last edit of the same words, if this one was made without seeing it."""
    if edit.kind != "text" or edit.held:
        return None
    under = draft.under(edit)
    if [word.text for part in under for _, words in part for word in words if word.text] == (
        " ".join(edit.texts).split()
    ):
        return None
    for place, part in zip(edit.places, under, strict=True):
        words = [word for _, some in part for word in some]
        earlier = [
            version.edit
            for line, some in part
            if any(word.corrected for word in some)
            for version in line.versions
            if version.text is not None and version.edit.id not in companions
        ]
        if not earlier:
            continue
        if place.was is not None:
            seen = squeezed(place.was) == squeezed(*(word.text for word in words))
        else:  # Format 1 shows it only by having boxes that the earlier edit made.
            is_current = place.boxes == tuple(word.box for word in words)
            seen = is_current and all(place.boxes != old.boxes for old in earlier[-1].places)
        if not seen:
            return earlier[-1]
    return None


def _overrules(edit: Edit, standing: Edit) -> bool:
    """Of two files of format 1, which may well be one person's saves, the later one holds."""
    return edit.places[0].was is standing.places[0].was is None and edit.when >= standing.when
