"""Running text from DATA/text, spelled as a recognizer should give it."""

import lzma
from pathlib import Path

from digitize import script

LANGUAGES = ("hin", "mar", "san", "nep", "eng")
#: Accented Vedic, and English and Sanskrit with diacritics.
SCHOLARLY = ("vedic", "iast")
#: The last line in so many of each file teaches nothing, and is kept for measuring.
HELD_OUT = 100


def running_text(folder: Path, name: str, held_out: bool = False) -> str:
    """NAME.txt and more/NAME.txt.xz, on one line."""
    parts = []
    for path, read in ((f"{name}.txt", bytes), (f"more/{name}.txt.xz", lzma.decompress)):
        if (folder / path).exists():
            lines = read((folder / path).read_bytes()).decode().splitlines()
            end = len(lines) - len(lines) // HELD_OUT
            parts += lines[end:] if held_out else lines[:end]
    mend = script.colons_to_visargas if name in ("san", "vedic") else script.mend_visargas
    return mend(script.tidy(" ".join(parts)))
