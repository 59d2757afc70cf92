"""What each group of a column's lines is: a paragraph, a stanza, an item or a heading."""

from itertools import groupby

from digitize.ocr.layout.lines import SetLine
from digitize.ocr.layout.measures import (
    ALIKE,
    FAR,
    FLUSH,
    INDENT,
    LARGER,
    MUCH_LARGER,
    SEVERAL,
    SMALLER,
)
from digitize.ocr.layout.verse import is_half_verse
from digitize.page import Role, cues


def roles_of(groups: list[list[SetLine]], stanzas: list[bool], core: float) -> list[Role]:
    roles: list[Role] = [
        "verse" if stanza else _role(group, following, core)
        for group, following, stanza in zip(groups, [*groups[1:], []], stanzas, strict=True)
    ]
    for n, group in enumerate(groups):
        beside = [groups[m] for m in (n - 1, n + 1) if 0 <= m < len(groups) and stanzas[m]]
        if len(group) == 1 and any(is_half_verse(group[0], stanza) for stanza in beside):
            roles[n] = "verse"
    # Bullets are seldom read, but they leave a run of paragraphs that are indented throughout.
    for inset, run in groupby(
        range(len(groups)), lambda n: roles[n] == "paragraph" and _is_inset(groups[n])
    ):
        items = list(run)
        if inset and len(items) >= SEVERAL and any(len(groups[n]) > 1 for n in items):
            for n in items:
                roles[n] = "list"
    return roles


def _is_inset(group: list[SetLine]) -> bool:
    indents = [line.indent for line in group]
    return INDENT < min(indents) < 2 * FAR and max(indents) - min(indents) < FLUSH


def _role(group: list[SetLine], following: list[SetLine], core: float) -> Role:
    first = group[0]
    if group[-1].is_entry:
        return "list"
    if _is_heading(group, following, core):
        return "heading"
    # A numbered paragraph runs back under its number. An item hangs from it.
    runs_under = len(group) > 1 and group[1].indent < first.indent - INDENT
    return "list" if cues.opens_item(first.text) and not runs_under else "paragraph"


def _is_heading(group: list[SetLine], following: list[SetLine], core: float) -> bool:
    first, size = group[0], min(line.row.core for line in group) / core
    asks = group[-1].text.endswith(("?", "!")) and size > 1 / SMALLER
    closed = cues.ends_sentence(group[-1].text) and not asks
    if len(group) > SEVERAL or (size < MUCH_LARGER and not cues.has_words(first.text)):
        return False
    amid = (
        following
        and not following[0].is_spaced
        and group[-1].is_full
        and size < MUCH_LARGER * LARGER
    )
    if amid and not (first.is_spaced or first.opens_column):
        return False
    if size > LARGER and (
        not closed
        or size > MUCH_LARGER
        or (first.opens_column and not cues.ends_in_danda(group[-1].text))
    ):
        return True
    if len(group) > 1 or size < ALIKE or "=" in first.text or first.text.endswith((",", "-", "—")):
        return False
    length = first.row.width / first.row.core
    if first.is_centred and not (len(first.row) > 2 and cues.opens_item(first.text)):
        return not closed or length < 2 * first.indent
    # At the margin, it is a short line with no stop, set apart, which opens a text.
    if closed or not following or first.indent > FAR or not (first.is_spaced or first.opens_column):
        return False
    if first.room < length / 2 and not (following[0].is_spaced or size > 1 / SMALLER):
        return False
    if cues.opens_item(first.text) and (len(following) == 1 or cues.opens_item(following[0].text)):
        return False
    return following[0].is_full or bool(cues.ends_sentence(following[-1].text))
