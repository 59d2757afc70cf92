"""Where a document's files lie in an output folder, and what they are called there."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from digitize.atomic import TEMPORARY, create, move, write_bytes
from digitize.settings import FORMATS
from digitize.store.folder import STATE

PAGES_FILE = "pages.parquet"
#: Marks a folder of exports until all its pages are written.
UNFINISHED = ".unfinished"
#: Holds a note for each document that has changed since the index last looked.
CHANGED = Path(STATE, "changed")
#: Files are written here and then moved, since Polars refuses a folder with a temporary file in it.
PENDING = Path(STATE, "pending")
#: Bytes in one part of a path.
LONGEST_PART = 255
# Parquet readers skip a leading _ or dot, take = for a partition and \ for a separator.
# A % is escaped only where it could be taken for one of these escapes.
_TRIPS_READERS = re.compile(r"^[_.]|[=\\]|%(?=25|2E|3D|5C|5F)")
#: What Windows forbids or drops, and the first letter of its devices' names.
_TRIPS_WINDOWS = re.compile(
    r'[<>:"|?*\x00-\x1f]|[. ]\Z'
    r"|^(?=(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]|con(?:in|out)\$) *(?:\.|\Z)).",
    re.IGNORECASE,
)


def stored_path(source: str) -> str:
    parts = source.split("/")
    return "/".join(_short(_escape(_TRIPS_READERS, part), part) for part in parts)


def portable_path(source: str, ending: str = "") -> str:
    """For a name that the disk refuses, or takes for another. No two sources share one."""
    marked = f"{source}~{hashlib.sha256(source.encode()).hexdigest()[:8]}{ending}"
    parts = marked.split("/")
    return "/".join(
        _short(_escape(_TRIPS_WINDOWS, _escape(_TRIPS_READERS, part)), part) for part in parts
    )


def trips_windows(source: str) -> bool:
    return any(map(_TRIPS_WINDOWS.search, stored_path(source).split("/")))


def _escape(pattern: re.Pattern[str], part: str) -> str:
    return pattern.sub(lambda match: f"%{ord(match[0]):02X}", part)


def _short(escaped: str, part: str) -> str:
    if len(escaped.encode()) <= LONGEST_PART:
        return escaped
    ending = f"~{hashlib.sha256(part.encode()).hexdigest()[:16]}{escaped[-4:]}"
    return (
        escaped.encode()[: LONGEST_PART - len(ending.encode())].decode("utf-8", "ignore") + ending
    )


@dataclass(frozen=True)
class Paths:
    """One document's place in an output folder."""

    out: Path
    source: str
    #: The document's hash, if its name has since been reused.
    retired: str | None = None

    @cached_property
    def base(self) -> Path:
        return self.out / "replaced" / self.retired if self.retired else self.out

    @cached_property
    def is_portable(self) -> bool:
        """Whether the document lies under its portable name, as it does once that has a folder."""
        return os.path.isdir(f"{self.base}/pages/{portable_path(self.source)}")  # noqa: PTH112

    @cached_property
    def stored(self) -> str:
        return portable_path(self.source) if self.is_portable else stored_path(self.source)

    @cached_property
    def key(self) -> str:
        """Stands for the document in the names of files under state/."""
        return hashlib.sha256(f"{self.retired}/{self.source}".encode()).hexdigest()[:24]

    @property
    def lock(self) -> str:
        return lock_of(self.key)

    def place(self, tree: str) -> str:
        """Its folder in a tree. Making a `Path` costs more than asking the disk about one."""
        return f"{self.base}/{tree}/{self.stored}"

    def folder(self, tree: str) -> Path:
        return self.base / f"{tree}/{self.stored}"

    @cached_property
    def pages_path(self) -> Path:
        return self.base / f"pages/{self.stored}/{PAGES_FILE}"

    def text_path(self, number: int) -> Path:
        return self.base / f"text/{self.stored}/{number:04}.txt"

    def words_path(self, number: int) -> Path:
        return self.base / f"words/{self.stored}/{number:04}.parquet"

    def whole(self, kind: str) -> Path:
        """An export of the whole document."""
        if self.is_portable:
            return self.base / kind / portable_path(self.source, f".{kind}")
        return self.base / kind / stored_path(f"{self.source}.{kind}")

    def export(self, kind: str) -> Path:
        """The file or the folder that a format is written to."""
        return self.whole(kind) if FORMATS[kind] == "file" else self.folder(kind)

    def files(self, tree: str) -> list[Path]:
        return [Path(entry.path) for entry in self.entries(tree)]

    def entries(self, tree: str) -> list[os.DirEntry[str]]:
        try:
            return [entry for entry in os.scandir(self.place(tree)) if entry.is_file()]
        except FileNotFoundError:
            return []

    def draft_path(self) -> Path:
        return Path(self._draft_place())

    def _draft_place(self) -> str:
        return f"{self.out}/{PENDING}/{TEMPORARY.replace('*', self.key + os.urandom(4).hex())}"

    def write(self, path: Path | str, data: bytes, flush: bool = True) -> None:
        """Write one of the document's files, whole or not at all."""
        create(drafted := self._draft_place(), data, flush)
        move(drafted, path)

    def take_portable_name(self) -> None:
        """It holds for every `Paths` that is made from now on."""
        (self.base / "pages" / portable_path(self.source)).mkdir(parents=True, exist_ok=True)

    def note_change(self) -> None:
        """Tell the index, which does not look into every document of a large archive."""
        folder = self.folder("pages").relative_to(self.out).as_posix()
        write_bytes(self.out / CHANGED / os.urandom(8).hex(), folder.encode(), flush=False)

    def set_aside(self, path: Path, sha256: str, ours: tuple[str | None, ...] = ()) -> bool:
        """Copy a text file to replaced/ unless it is one of ours. True if it was an edit."""
        with suppress(FileNotFoundError):
            found = path.read_bytes()
            texts = [text.encode() for text in ours if text is not None]
            if found and not any(found == text or _is_start(found, text) for text in texts):
                name = f"{path.stem}.{hashlib.sha256(found).hexdigest()[:8]}.txt"
                write_bytes(self.out / "replaced" / sha256 / "edited" / self.stored / name, found)
                return True
        return False


def is_cut(found: bytes, ours: bytes) -> bool:
    """Whether a text file is damaged, and not edited."""
    # A power cut leaves a run of zeros, which is longer than those of UTF-16.
    return _is_start(found, ours) or (b"\0" * 4 in found and b"\0" not in ours)


def _is_start(found: bytes, ours: bytes) -> bool:
    """Whether it stops in the middle of a line. Whole lines that are gone are somebody's edit."""
    if found == ours or not ours.startswith(found):
        return False
    return not found or b"\n" not in ours[len(found) - 1 : len(found) + 1]


def lock_of(key: str) -> str:
    """Documents share 256 locks, so that an archive needs no file for each."""
    return f"document-{key[:2]}"
