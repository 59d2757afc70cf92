"""Ground truth: NAME.gt.txt beside a scan, or the corrections in an output folder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from digitize.errors import DigitizeError
from digitize.ingest.folders import find_files
from digitize.page import Page, Word
from digitize.store.draft import Draft
from digitize.store.edits import Edit, Place

#: Windows ignores case, and hides the ending that a file has already.
_TRUTH_ENDING = re.compile(r"\.gt(\.txt)+$", re.IGNORECASE)


@dataclass(frozen=True)
class Labelled:
    path: Path
    text: str
    #: Where only some lines of one page are known, these are they.
    lines: tuple[Edit, ...] = ()
    page: int = 0

    def indices(self, count: int) -> range:
        """Which of the file's pages the text belongs to."""
        return range(self.page - 1, self.page) if self.lines else range(count)

    def pairs(self, pages: list[Page]) -> list[tuple[str, str]]:
        """Each piece of truth, with what was read in its place."""
        if not self.lines:
            return [(self.text, "\n".join(page.text for page in pages))]
        drafts = [Draft(page) for page in pages]

        def read_at(line: Edit) -> str:
            runs = (words for draft in drafts for _, words in draft.under(line)[0])
            return " ".join(word.text for words in runs for word in words)

        return [(line.texts[0], read_at(line)) for line in self.lines]


def labelled_in(folder: Path) -> list[Labelled]:
    if not folder.is_dir():
        raise DigitizeError(f"{folder} is not a folder")
    labelled = list(_corrected(folder) if (folder / "corrections").is_dir() else _typed(folder))
    if not labelled:
        raise DigitizeError(f"{folder} has no *.gt.txt files and no corrections")
    return labelled


def _typed(folder: Path) -> Iterator[Labelled]:
    files = list(find_files(folder))
    scans: dict[Path, list[Path]] = {}
    for path in (found.path for found in files if not found.ignored):
        for name in {path, path.with_suffix("")}:
            scans.setdefault(name, []).append(path)
    for truth in (found.path for found in files if _TRUTH_ENDING.search(found.name)):
        matches = scans.get(truth.parent / _TRUTH_ENDING.sub("", truth.name), [])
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
    """The lines of which a person has typed or confirmed every word."""
    from digitize.store.journal import corrected_pages
    from digitize.store.originals import find_original
    from digitize.store.results import documents

    for results, rows in documents(out):
        numbers, scan = corrected_pages(out, rows[0].sha256 or ""), None
        for row in (row for row in rows if row.page in numbers):
            draft = Draft(results.page(row))
            blank = Edit("", "", row.read_at, "text", row.width or 1, row.height or 1)
            lines = tuple(
                draft.pinned(replace(blank, places=(_place(line.words),), texts=(line.text,)))
                for line in draft.lines
                if all(word.corrected for word in line.words)
            )
            if lines:
                scan = scan or find_original(out, row)
                text = "\n".join(line.texts[0] for line in lines)
                yield Labelled(scan, text, lines, row.page or 0)


def _place(words: tuple[Word, ...]) -> Place:
    return Place(tuple(word.box for word in words))
