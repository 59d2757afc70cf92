"""Ground truth: NAME.gt.txt beside a scan, or the corrections in an output folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from digitize.errors import DigitizeError
from digitize.ingest.folders import find_files
from digitize.page import Page
from digitize.store.correcting import covered_words
from digitize.store.corrections import Correction

TRUTH_ENDING = ".gt.txt"


@dataclass(frozen=True)
class Labelled:
    path: Path
    text: str
    #: Where only some lines of one page are known, these are they.
    lines: tuple[Correction, ...] = ()

    def indices(self, count: int) -> range:
        """Which of the file's pages the text belongs to."""
        return range(self.lines[0].page - 1, self.lines[0].page) if self.lines else range(count)

    def pairs(self, pages: list[Page]) -> list[tuple[str, str]]:
        """Each piece of truth, with what was read in its place."""
        if not self.lines:
            return [(self.text, "\n".join(page.text for page in pages))]
        return [
            (line.text, " ".join(w.text for page in pages for w in covered_words(page, line)))
            for line in self.lines
        ]


def labelled_in(folder: Path) -> list[Labelled]:
    if not folder.is_dir():
        raise DigitizeError(f"{folder} is not a folder")
    labelled = list(_corrected(folder) if (folder / "corrections").is_dir() else _typed(folder))
    if not labelled:
        raise DigitizeError(f"{folder} has no *{TRUTH_ENDING} files and no corrections")
    return labelled


def _typed(folder: Path) -> Iterator[Labelled]:
    files = list(find_files(folder))
    scans: dict[Path, list[Path]] = {}
    for path in (found.path for found in files if not found.ignored):
        for name in {path, path.with_suffix("")}:
            scans.setdefault(name, []).append(path)
    for truth in (found.path for found in files if found.name.endswith(TRUTH_ENDING)):
        matches = scans.get(truth.with_name(truth.name.removesuffix(TRUTH_ENDING)), [])
        if truth.name.startswith("._") and not matches:  # What macOS leaves beside a file.
            continue
        if len(matches) != 1:
            raise DigitizeError(
                f"{truth} has {len(matches)} scans of its name beside it, and needs one"
            )
        try:
            yield Labelled(matches[0], truth.read_text("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise DigitizeError(f"{truth} is not UTF-8 text: save it as UTF-8") from error


def _corrected(out: Path) -> Iterator[Labelled]:
    from digitize.store.corrections import stored_corrections
    from digitize.store.originals import find_original
    from digitize.store.results import documents

    for results, rows in documents(out):
        numbers = {correction.page for correction in stored_corrections(out, rows[0].sha256 or "")}
        for page, row in ((results.page(row), row) for row in rows if row.page in numbers):
            place = row.sha256 or "", row.page or 0, row.width or 1, row.height or 1
            lines = tuple(
                Correction(*place, tuple(word.box for word in line.words), line.text)
                for line in page.lines
                if all(word.corrected for word in line.words)
            )
            if lines:
                yield Labelled(
                    find_original(out, row), "\n".join(line.text for line in lines), lines
                )
