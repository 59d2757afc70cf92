"""What a person did to a page, and the files in which that is kept and carried."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from digitize.errors import DigitizeError
from digitize.page import Box, Role

FORMAT_VERSION = 2
#: Characters in a line, and so also the most boxes, lines or edits that one edit may name.
LONGEST_LINE = 5000
LONGEST_NAME = 100
#: No page's number or side is larger.
LARGEST = 10**7
_ID = re.compile(r"[0-9a-z-]{1,64}")
_NOT_TEXT = re.compile(r"[\0-\x08\n-\x1f\x7f\ud800-\udfff\ufeff]")

Kind = Literal["text", "role", "order", "done", "undo"]
#: The fewest places that each kind needs.
_PLACES: dict[Kind, int] = {"text": 1, "role": 1, "order": 2, "done": 0, "undo": 0}


class PageId(NamedTuple):
    sha256: str
    number: int


@dataclass(frozen=True)
class Place:
    """Some words of one line, a box drawn around a missed line, or a region."""

    boxes: tuple[Box, ...]
    #: The text that the person saw there. Files of format 1 do not say.
    was: str | None = None
    #: The words around it, which a later reading must keep.
    beside: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Edit:
    """`text` puts `texts`, one a line, for the words at `places`; an empty one removes them.

    `role` gives a region its role, and `order` puts the first region before the second.
    `done` marks the page as proofread. Any edit may also take back others.
    """

    id: str
    who: str
    when: datetime
    kind: Kind
    #: The page's size, in case a later reading draws it at another.
    width: int
    height: int
    places: tuple[Place, ...] = ()
    texts: tuple[str, ...] = ()
    role: Role | None = None
    undoes: tuple[str, ...] = ()
    #: It met another person's edit, and waits for someone to choose between them.
    held: bool = False


def in_force(edits: Sequence[Edit]) -> tuple[set[str], set[str]]:
    """The ids of the edits that count, and of those that were taken back."""
    counting, undone = set[str](), set[str]()
    for edit in reversed(edits):
        if edit.id not in undone and not edit.held:
            counting.add(edit.id)
            undone.update(edit.undoes)
    return counting, undone


def is_done(edits: Sequence[Edit]) -> bool:
    counting, _ = in_force(edits)
    return any(edit.kind == "done" and edit.id in counting for edit in edits)


def read_edits(path: Path, skip_bad: bool = False) -> dict[PageId, list[Edit]]:
    """From a file of either format. Format 1 has no times, so its edits take the file's."""
    found: dict[PageId, list[Edit]] = {}
    with explained(f"{path} is not a file of corrections"):
        stored = json.loads(path.read_bytes())
        if not isinstance(stored["format"], int):
            raise ValueError("its format is not a number")
        if stored["format"] > FORMAT_VERSION:
            raise DigitizeError(f"{path} is from a newer release (format {stored['format']})")
        if stored["format"] == FORMAT_VERSION:
            return {page_id(stored): [edit_from(entry) for entry in stored["edits"]]}
        when = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        for number, entry in enumerate(stored["corrections"], 1):
            try:
                with explained(f"{path} is not a file of corrections: correction {number}"):
                    page, edit = page_id(entry), _from_format_1(entry, when)
            except BadEditError:
                if not skip_bad:
                    raise
            else:
                found.setdefault(page, []).append(edit)
    return found


def edits_as_json(page: PageId, edits: list[Edit]) -> bytes:
    """One edit a line, without the fields that it leaves empty."""
    entries = ({k: v for k, v in vars(edit).items() if v} for edit in edits)
    lines = ",\n".join(json.dumps(e, ensure_ascii=False, default=_plain) for e in entries)
    head = f'"format": {FORMAT_VERSION}, "sha256": "{page.sha256}", "page": {page.number}'
    return f'{{{head}, "edits": [\n{lines}\n]}}\n'.encode()


def _plain(value: datetime | Place) -> object:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


class BadEditError(DigitizeError):
    """Something that claims to be a correction is not one."""


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Turn whatever malformed JSON raises into one error that names the cause."""
    try:
        yield
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise BadEditError(f"{what}: {cause}") from error


def edit_from(entry: dict[str, Any]) -> Edit:
    """Checks everything, since what is stored must never trouble a later run."""
    kind, width, height = entry["kind"], _count(entry["width"]), _count(entry["height"])
    places = tuple(_place(place, width, height) for place in _few(entry.get("places", [])))
    texts = tuple(map(_text, _few(entry.get("texts", []))))
    undoes, role = tuple(_few(entry.get("undoes", []))), entry.get("role")
    if kind not in _PLACES:
        raise ValueError(f"no kind of edit is called {kind}")
    if len(places) < _PLACES[kind] or (kind == "text" and not texts):
        raise ValueError("a correction does not say where it belongs, or what it says")
    if role not in (get_args(Role) if kind == "role" else (None,)):
        raise ValueError(f"{role} is not a role that this edit can give")
    if not all(_ID.fullmatch(name) for name in (entry["id"], *undoes)):
        raise ValueError("an edit's id is up to 64 digits, small letters and hyphens")
    who = " ".join(_text(entry.get("who", "")).split())[:LONGEST_NAME]
    when = datetime.fromisoformat(entry["when"]).astimezone(UTC)
    held = bool(entry.get("held"))
    return Edit(entry["id"], who, when, kind, width, height, places, texts, role, undoes, held)


def _from_format_1(entry: dict[str, Any], when: datetime) -> Edit:
    """Its id is its content, so that it is known when it comes again."""
    width, height = _count(entry["width"]), _count(entry["height"])
    place, text = _place({"boxes": entry["boxes"]}, width, height), _text(entry["text"])
    content = json.dumps([width, height, place.boxes, text]).encode()
    name = hashlib.sha256(content).hexdigest()[:24]
    return Edit(name, "", when, "text", width, height, (place,), (text,))


def page_id(entry: dict[str, Any]) -> PageId:
    if not re.fullmatch("[0-9a-fA-F]{64}", entry["sha256"]):
        raise ValueError("its sha256 is not 64 hexadecimal digits")
    return PageId(entry["sha256"].lower(), _count(entry["page"]))


def _place(entry: dict[str, Any], width: int, height: int) -> Place:
    boxes = tuple(_box(box, width, height) for box in _few(entry["boxes"]))
    if not boxes:
        raise ValueError("a correction does not say where it belongs")
    beside = tuple(_box(box, width, height) for box in _few(entry.get("beside", [])))
    return Place(boxes, None if entry.get("was") is None else _text(entry["was"]), beside)


def _box(edges: list[Any], width: int, height: int) -> Box:
    """A box may hang over the page's edge, as one that was drawn or scaled does."""
    box = Box(*map(int, edges))
    for start, end, side in ((box.left, box.right, width), (box.top, box.bottom, height)):
        if not (-side <= start <= side and max(start, 0) <= end <= 2 * side):
            raise ValueError(f"the box {list(box)} is not on a page of {width} x {height}")
    return box


def _count(value: Any) -> int:
    if not 1 <= int(value) <= LARGEST or int(value) != float(value):
        raise ValueError(f"{value} is not a page's number or size")
    return int(value)


def _few(items: Any) -> list[Any]:
    if not isinstance(items, list) or len(items) > LONGEST_LINE:
        raise ValueError(f"a list of up to {LONGEST_LINE} items was expected")
    return items


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise ValueError("a text is not a string")
    if len(text) > LONGEST_LINE:
        raise ValueError(f"a line is longer than {LONGEST_LINE} characters")
    return unicodedata.normalize("NFC", _NOT_TEXT.sub(" ", text))
