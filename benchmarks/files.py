"""What decoding costs, what a PDF's own text gives, and how the searchable PDF copies out."""

import re
import subprocess
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pypdfium2 as pdfium
from measure import heading, row, scans_in

import digitize
from digitize.api.engines import engine_for
from digitize.api.pdf_words import with_own_text
from digitize.export.pdf import write_searchable
from digitize.ingest.documents import open_document
from digitize.settings import Settings
from digitize.training.evaluation import Score

#: Of each set of scans, this many files are used.
SAMPLE = 8


def decoding(data: Path, _scratch: Path) -> None:
    heading("Files", "Pages", "Decoding, CPU ms a page")
    for name, paths in _sets(data).items():
        open_document(paths[0]).close()  # Its libraries load.
        start, count = time.process_time(), 0
        for path in paths:
            with closing(open_document(path)) as document:
                count += sum(bool(document.scan(index)) for index in range(len(document)))
        row(name, count, f"{1000 * (time.process_time() - start) / count:.1f}")


def own_text(data: Path, _scratch: Path) -> None:
    engine = engine_for(Settings())
    heading("PDF", "Words", "Taken", "Of those, changed", "Added to reading")
    for path in [data / "reported/pdf_good_text_replaced.pdf", *_sets(data)["PDFs"]]:
        words = taken = changed = 0
        reading = extra = 0.0
        with closing(open_document(path)) as document:
            for index in range(len(document)):
                start = time.process_time()
                read = engine.read(scan := document.scan(index), "", index + 1)
                middle, layer = time.process_time(), document.text(index, scan)
                page = with_own_text(read, layer) if layer else read
                reading, extra = reading + middle - start, extra + time.process_time() - middle
                own = [word.text for word in page.words if word.origin == "pdf"]
                known = {word.text for word in read.words}
                words, taken = words + len(list(page.words)), taken + len(own)
                changed += sum(text not in known for text in own)
        row(f"`{path.stem}`", words, taken, changed, f"{extra / reading:.0%}")


def copying(data: Path, scratch: Path) -> None:
    """The CER of what each reader copies out, against the text that was put in."""
    heading("Files", "PDFium", "`pdftotext`", "`pdftotext -raw`", "Size")
    target = scratch / "searchable.pdf"
    for name, paths in _sets(data).items():
        scores, sizes = [Score(), Score(), Score()], 0
        for path in paths:
            pages = [replace(page, scan=None) for page in digitize.read(path)]
            write_searchable(path, pages, target)
            sizes += target.stat().st_size
            for score, copied in zip(scores, _copied(target), strict=True):
                # Readers mend a hyphen at a line's end, each in its own way.
                texts = "".join(page.text for page in pages), copied.replace("\ufffe", "")
                score.add(*(re.sub(r"-\s*\n", "", text) for text in texts))
        growth = sizes / sum(path.stat().st_size for path in paths)
        row(name, *(f"{s.cer:.2f}" for s in scores), f"{growth:.2f}")


def _copied(path: Path) -> Iterable[str]:
    with closing(pdfium.PdfDocument(path)) as pdf:
        yield "\n".join(page.get_textpage().get_text_range() for page in pdf).replace("\r", "")
    for options in ([], ["-raw"]):
        yield subprocess.check_output(["pdftotext", *options, path, "-"], encoding="utf-8")


def _sets(data: Path) -> dict[str, list[Path]]:
    names = ("san_letterpress", "san_broken_type", "san_modern", "mar_textbook")
    sets = {f"`{name}`": scans_in(data / "printed/dev" / name)[:SAMPLE] for name in names}
    return sets | {"PDFs": sorted((data / "printed/unlabelled").glob("*.pdf"))}
