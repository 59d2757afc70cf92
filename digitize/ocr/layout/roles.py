"""What each group of a column's lines is: a paragraph, a stanza, an item or a heading."""

from itertools import groupby

from digitize.ocr.layout.lines import Set
from digitize.ocr.layout.measures import FAR, FLUSH, INDENT, LARGER, SEVERAL, SMALLER
from digitize.ocr.layout.verse import is_half_verse
from digitize.page import Role, cues


def roles_of(groups: list[list[Set]], stanzas: list[bool], core: float) -> list[Role]:
    roles: list[Role] = [
        "verse" if stanza else _role(group, following, core)
        for group, following, stanza in zip(groups, [*groups[1:], []], stanzas, strict=True)
    ]
    for end, inner in ((0, 1), (-1, -2)) if len(groups) > 1 else ():
        if (
            stanzas[inner]
            and len(groups[end]) == 1
            and is_half_verse(groups[end][0], groups[inner])
        ):
            roles[end] = "verse"
    # Bullets are seldom read, but they leave a run of paragraphs that are indented throughout.
    for inset, run in groupby(
        range(len(groups)), lambda n: roles[n] == "paragraph" and _is_inset(groups[n])
    ):
        items = list(run)
        if inset and len(items) >= SEVERAL and any(len(groups[n]) > 1 for n in items):
            for n in items:
                roles[n] = "list"
    return roles


def _is_inset(group: list[Set]) -> bool:
    indents = [line.indent for line in group]
    return INDENT < min(indents) < FAR and max(indents) - min(indents) < FLUSH


def _role(group: list[Set], following: list[Set], core: float) -> Role:
    first = group[0]
    if group[-1].is_entry:
        return "list"
    if _is_heading(group, following, core):
        return "heading"
    # A numbered paragraph runs back under its number. An item hangs from it.
    runs_under = len(group) > 1 and group[1].indent < first.indent - INDENT
    return "list" if cues.opens_item(first.text) and not runs_under else "paragraph"


def _is_heading(group: list[Set], following: list[Set], core: float) -> bool:
    first, size = group[0], min(line.row.core for line in group) / core
    closed = cues.ends_sentence(group[-1].text)
    if len(group) > SEVERAL or (size < LARGER**2 and not cues.has_words(first.text)):
        return False
    if size > LARGER and (not closed or size > LARGER**2):
        return True
    if len(group) > 1 or size < SMALLER**2 or "=" in first.text:
        return False
    length = first.row.width / first.row.core
    if first.is_centred:
        return not closed or length < 2 * first.indent
    # At the margin, it is a short line with no stop, which opens a text.
    if closed or first.text.endswith((",", "-", "—")) or first.room < max(length / 2, first.indent):
        return False
    item = cues.opens_item(first.text)
    if not following or not following[0].is_full or (item and cues.opens_item(following[0].text)):
        return False
    return first.is_spaced or first.spacing == 1 or bool(item and len(following) > 1)
