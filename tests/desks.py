"""A served folder whose pages have the misreadings that a test plants in them."""

import subprocess
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from helpers import save_pages, started

from digitize import script
from digitize.ingest.names import sha256_of
from digitize.page import Box, Char, Line, Word, regions_around
from digitize.store.results import Results
from digitize.store.tables import Origin

SERIAL = count(1)


@contextmanager
def served(out):
    """Yields the process and the address that it printed."""
    (out / "pages").mkdir(parents=True, exist_ok=True)
    with started("digitize", "proof", out, stdout=subprocess.PIPE) as process, process.stdout:
        yield process, process.stdout.readline().strip()


def planted(page, text):
    """Other words in the page's first boxes. ? marks one as unsure, and a blank line a region."""
    lines, printed = [], iter(line for line in page.lines if len(line.words) > 4)
    for region, part in enumerate(text.split("\n\n"), 1):
        for row, (typed, line) in enumerate(zip(part.splitlines(), printed, strict=False), 1):
            cells = [(n, w) for n, cell in enumerate(typed.split("\t"), 1) for w in cell.split()]
            words = [
                _word(word, old.box, (row, column) if "\t" in part else ())
                for (column, word), old in zip(cells, line.words, strict=False)
            ]
            lines.append(Line(tuple(words), region))
    status = "ok" if lines else "no_text"
    return replace(page, status=status, lines=tuple(lines), regions=regions_around(lines), unread=0)


def _word(typed, box, cell):
    aksharas = script.clusters(typed.removesuffix("?"))
    edges = [box.left + (box.right - box.left) * n // len(aksharas) for n in range(99)]
    boxes = [Box(edges[n], box.top, edges[n + 1], box.bottom) for n in range(len(aksharas))]
    chars = tuple(map(Char, aksharas, [1.0] * len(boxes), boxes))
    return Word(chars, 0.5 if typed.endswith("?") else 0.99, *cell)


def shelve(out, source, image, *pages):
    """Store these pages as the results of a new scan, which shows `image` on each."""
    (path := out.parent / "scans" / source).parent.mkdir(parents=True, exist_ok=True)
    image = image.copy()
    image.putpixel((next(SERIAL), 0), 0)
    save_pages(path, [image] * len(pages)) if len(pages) > 1 else image.save(path)
    origin = Origin(source, str(out.parent / "scans"), sha256_of(path), "hog-line", "planted")
    results = Results(out, source)
    numbered = (replace(page, source=source, number=n) for n, page in enumerate(pages, 1))
    results.commit([results.put(page, origin).row for page in numbered])
    return results
