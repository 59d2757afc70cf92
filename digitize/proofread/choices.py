"""The recognizer's other readings. They are not stored, so a worker reads the page again."""

from pathlib import Path

from digitize.api.engines import engine_for
from digitize.api.pages import read_page
from digitize.page import Box
from digitize.proofread.scans import document_of, settings_of
from digitize.store.covering import likeness
from digitize.store.results import Results
from digitize.store.tables import PageRow

#: Words of the two readings are one if their boxes share this much of what they cover together.
SAME_WORD = 0.7


def other_readings(out: Path, row: PageRow) -> list[tuple[Box, list[str]]]:
    """For each stored word that has any, likeliest first."""
    engine = engine_for(settings_of(row.recognizer, row.settings))
    again = read_page(document_of(out, row), (row.page or 1) - 1, engine, row.source)
    by_box = {word.box: word for word in again.words}
    found = []
    for word in Results(out, row.source).page(row).words:
        box = word.box
        # The boxes differ if a later release or model reads the page now.
        level = (b for b in by_box if b.top < box.bottom and box.top < b.bottom)
        best = box if box in by_box else max(level, key=lambda b: likeness(b, box), default=None)
        if best and likeness(best, box) >= SAME_WORD:
            texts = dict.fromkeys([by_box[best].text, *by_box[best].alternatives])
            if others := [text for text in texts if text != word.text]:
                found.append((box, others))
    return found
