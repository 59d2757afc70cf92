"""Stanzas: lines of one length that end where the poet ended them."""

import re
from itertools import pairwise

from digitize import script
from digitize.ocr.layout.lines import SetLine
from digitize.ocr.layout.measures import FAR, INDENT, LARGER, MOST, NEAR, SEVERAL, SMALLER, alike
from digitize.page import cues

#: A line of verse has at least this many syllables, and at most this many.
SYLLABLES = (6, 36)
#: A poem with no blank in this many lines is taken as several stanzas.
LONGEST_STANZA = 40
_pauses = re.compile(rf"[{script.DANDA}{script.DOUBLE_DANDA},;!?][\d\W]*$").search


_stops_within = re.compile(rf"[{script.DANDA}.] +[{script.LETTERS}]").search


def stanza_at(lines: list[SetLine], start: int, core: float) -> int:
    """The number of lines in the stanza that starts here, where a paragraph could. 0 if none."""
    block = lines[start : start + 1]
    if block[0].is_couplet:
        return 1
    if cues.syllables(block[0].text) > SYLLABLES[1] or block[0].is_flush_right:
        return 0
    for line in lines[start + 1 : start + LONGEST_STANZA]:
        resized = not 1 / LARGER < line.row.core / block[0].row.core < LARGER
        if line.is_spaced or resized or cues.ends_stanza(block[-1].text):
            break
        block.append(line)
    if len(block) < 2 or cues.opens_item(block[0].text):
        return 0
    if _is_metrical(block) or _is_broken_early(block):
        return len(block)
    # A commentary prints the verses that it explains in larger type.
    large = all(line.row.core > core / SMALLER and line.indent > INDENT for line in block)
    if large and any(cues.ends_in_danda(line.text) for line in block[1:]):
        return len(block)
    # One that it quotes may end in a single danda, with the prose close under it.
    for count in (4, 2):
        part = block[:count]
        if len(block) > count and all(line.indent > NEAR for line in part) and _is_metrical(part):
            return count
    return 0


def is_half_verse(line: SetLine, stanza: list[SetLine]) -> bool:
    """A line like those of the stanza beside it: a verse and a half, or one cut by the page."""
    under = any(abs(line.indent - other.indent) < INDENT for other in stanza)
    return under and bool(cues.ends_in_danda(line.text)) and _scan_alike([line, stanza[0]])


def _scan_alike(block: list[SetLine]) -> bool:
    counts = [cues.syllables(line.text) for line in block]
    return SYLLABLES[0] <= min(counts) and max(counts) <= SYLLABLES[1] and alike(*counts)


def _is_metrical(block: list[SetLine]) -> bool:
    """Every other line at least ends in a pause, and the last is no shorter than the rest."""
    first, last = block[0], block[-1]
    closed = cues.ends_stanza(last.text)
    if not (closed or _pauses(last.text)) or not _scan_alike(block):
        return False
    paused = sum(bool(_pauses(line.text)) for line in block)
    inset = all(line.indent > NEAR for line in block) and first.room > INDENT
    if closed and (inset or paused > 1):
        return True
    # Short sentences, each a paragraph, are indented no more than any other.
    sentences = all(cues.ends_sentence(line.text) for line in block)
    if len(block) <= SEVERAL or (sentences and first.indent > INDENT):
        return paused > 1 and (first.indent > FAR or (inset and not sentences))
    # Prose may have a comma at the end of many lines too, but its sentences end within them.
    inside = sum(bool(_stops_within(line.text)) for line in block) > len(block) / 4
    return paused >= len(block) / 2 and not len(block) % 2 and not inside


def _is_broken_early(block: list[SetLine]) -> bool:
    """Free verse: lines of some words, broken in mid-sentence with room to spare."""
    if len(block) <= SEVERAL or not alike(*(line.row.core for line in block)):
        return False
    early = sum(
        line.had_room_for(following) and not cues.ends_sentence(line.text)
        for line, following in pairwise(block)
    )
    if early < len(block) / SEVERAL:
        return False
    plain = [
        SYLLABLES[0] <= cues.syllables(line.text) <= SYLLABLES[1]
        and len(line.row) == 1
        and not re.search(r"[\d:=]", line.text.partition(script.DOUBLE_DANDA)[0])
        for line in block
    ]
    return sum(plain) > MOST * len(block) and not any(cues.opens_item(x.text) for x in block)
