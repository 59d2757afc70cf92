"""A proofreader's corrections, kept by the scan's hash and their place on the page."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from digitize.atomic import write_bytes
from digitize.errors import DigitizeError
from digitize.page import Box

FORMAT_VERSION = 1
LONGEST_LINE = 5000


@dataclass(frozen=True)
class Correction:
    sha256: str
    page: int
    #: The page's size, in case a later reading draws it at another.
    width: int
    height: int
    #: The boxes of the words that the line had.
    boxes: tuple[Box, ...]
    #: What the line says. Empty, where it is no text at all.
    text: str


def load_corrections(path: Path) -> list[Correction]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT_VERSION:
            raise DigitizeError(f"{path} is from a newer release (format {stored['format']})")
        return [_correction(entry) for entry in stored["corrections"]]
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DigitizeError(f"{path} is not a file of corrections: {cause}") from error


def stored_corrections(out: Path, sha256: str) -> list[Correction]:
    path = _path(out, sha256)
    return load_corrections(path) if path.exists() else []


def store_corrections(out: Path, sha256: str, added: Iterable[Correction]) -> None:
    """They apply in order, so a later one overrules an earlier one of the same line."""
    by_place: dict[object, Correction] = {}
    for correction in (*stored_corrections(out, sha256), *added):
        by_place.pop((correction.page, correction.boxes), None)
        by_place[correction.page, correction.boxes] = correction
    stored = {"format": FORMAT_VERSION, "corrections": [asdict(c) for c in by_place.values()]}
    write_bytes(_path(out, sha256), json.dumps(stored, ensure_ascii=False).encode())


def _path(out: Path, sha256: str) -> Path:
    return out / "corrections" / f"{sha256}.json"


def _correction(entry: dict[str, Any]) -> Correction:
    page, width, height = (int(entry[name]) for name in ("page", "width", "height"))
    boxes = tuple(Box(*map(int, box)) for box in entry["boxes"])
    if (
        not re.fullmatch("[0-9a-f]{64}", entry["sha256"])
        or not boxes
        or min(page, width, height) < 1
    ):
        raise ValueError("a correction does not say where it belongs")
    if len(entry["text"]) > LONGEST_LINE:
        raise ValueError(f"a line is longer than {LONGEST_LINE} characters")
    text = re.sub(r"[\0-\x08\n-\x1f\x7f\ud800-\udfff\ufeff]", " ", entry["text"])
    return Correction(
        entry["sha256"], page, width, height, boxes, unicodedata.normalize("NFC", text)
    )
