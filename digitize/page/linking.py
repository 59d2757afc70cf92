"""What only a document's other pages reveal: running heads, and text that runs over a page.

It uses no more of a page than its row in `pages.parquet` holds.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import Field, replace
from difflib import SequenceMatcher
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from digitize import script
from digitize.page import BODY_ROLES, Region, Role, cues

#: Pages this near are compared, since left and right pages have heads of their own.
NEAR_PAGES = 2
#: A running head is no taller than this share of its page.
TALLEST_HEAD = 0.05
#: Its height, and its distance from the edge, vary from page to page by this share of the page.
HEAD_DRIFT = 0.025
#: Two readings of it are at least this much alike, in their letters and in their heights.
SAME_HEAD = 0.75
#: A line that is this many times shorter than the longest ends its paragraph, even with no stop.
SHORT_LINE = 3


class Outline(Protocol):
    """A `Page`, or its stored row."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @property
    def text(self) -> str | None: ...
    @property
    def regions(self) -> tuple[Region, ...]: ...
    @property
    def width(self) -> int | None: ...
    @property
    def height(self) -> int | None: ...
    @property
    def rotation(self) -> int | None: ...


P = TypeVar("P", bound=Outline)


class _Edge(NamedTuple):
    """A line at the top or the bottom of a page, which is a region by itself."""

    region: Region
    would_be: Role
    text: str
    #: Across the lines, as shares of the page.
    middle: float
    height: float


class _Leaf:
    def __init__(self, page: Outline) -> None:
        self.lines = (page.text or "").splitlines()
        #: Those that have lines, by number.
        self.regions = {r.number: r for r in page.regions if r.role not in ("picture", "unread")}
        self.edges = [*self._edges(page, "header", 1), *self._edges(page, "footer", -1)]

    def _edges(self, page: Outline, role: Role, step: int) -> Iterator[_Edge]:
        sideways = bool((page.rotation or 0) % 180)
        size = (page.width if sideways else page.height) or 1
        for region, text in zip([*self.regions.values()][::step], self.lines[::step], strict=False):
            start, end = region.box[::2] if sideways else region.box[1::2]
            middle, height = (start + end) / 2 / size, (end - start) / size
            if height > TALLEST_HEAD or region.role == "table" or len(self.regions) == 1:
                return
            yield _Edge(region, role, text, middle, height)
            if region.role != role:
                return

    def having(self, *roles: Role) -> list[Region]:
        return [region for region in self.regions.values() if region.role in roles]

    def change(self, region: Region, **changes: Any) -> None:
        self.regions[region.number] = replace(region, **changes)

    def last_line_of(self, region: Region) -> str | None:
        """Counted back from the foot, where what follows it has a known number of lines."""
        lines = list(self.lines)
        for later in reversed([r for r in self.regions.values() if r.number > region.number]):
            if later.role == "footnote" and not later.continues:
                while lines and not cues.opens_note(lines[-1]):
                    lines.pop()
            elif later.role != "footer":
                return None
            del lines[-1:]
        return lines[-1] if lines else None


def link_pages(pages: Iterable[P], ahead: int = NEAR_PAGES) -> Iterator[P]:
    """One document's pages, in order, with their regions' `role` and `continues` settled.

    It draws on `ahead` pages more than it has yielded.
    """
    coming = ((page, _Leaf(page)) for page in pages)
    waiting, behind = deque(islice(coming, ahead)), deque[_Leaf](maxlen=NEAR_PAGES)
    while True:
        waiting.extend(islice(coming, 1))
        if not waiting:
            return
        page, leaf = waiting.popleft()
        _mark_running_heads(leaf, [*behind, *(other for _, other in waiting)])
        _carry_over(leaf, next((b for b in reversed(behind) if b.having(*BODY_ROLES)), None))
        behind.append(leaf)
        regions = tuple(leaf.regions.get(region.number, region) for region in page.regions)
        yield page if regions == page.regions else replace(page, regions=regions)


def _mark_running_heads(leaf: _Leaf, near: Sequence[_Leaf]) -> None:
    others = [edge for other in near for edge in other.edges]
    for edge in leaf.edges:
        if edge.region.role != edge.would_be and any(_repeats(edge, other) for other in others):
            leaf.change(edge.region, role=edge.would_be, continues=False)


def _repeats(a: _Edge, b: _Edge) -> bool:
    low, high = sorted((a.height, b.height))
    if a.would_be != b.would_be or abs(a.middle - b.middle) > HEAD_DRIFT or low < SAME_HEAD * high:
        return False
    # "Lesson 1" and "Lesson 2" are two headings, and "1 Ibid." is a footnote on every page.
    if (a.region.role == "footnote" and cues.opens_note(a.text)) or (
        a.region.role == "heading" and re.findall(r"\d", a.text) != re.findall(r"\d", b.text)
    ):
        return False
    first, second = (re.sub(r"\d", "", "".join(script.words(e.text))) for e in (a, b))
    return bool(first) and SequenceMatcher(None, first, second).ratio() >= SAME_HEAD


def _carry_over(leaf: _Leaf, before: _Leaf | None) -> None:
    """A page has guessed at its first region and first footnote from the look of them alone."""
    for note in leaf.having("footnote")[:1]:
        leaf.change(note, continues=note.continues and bool(before and before.having("footnote")))
    for first in leaf.having(*BODY_ROLES)[:1]:
        if before and _runs_on(before, last := before.having(*BODY_ROLES)[-1], leaf, first):
            leaf.change(first, role=last.role, continues=True)
        else:
            leaf.change(first, continues=False)


def _runs_on(before: _Leaf, last: Region, leaf: _Leaf, first: Region) -> bool:
    line = before.last_line_of(last)
    is_open = line is not None and not cues.ends_sentence(line)
    if last.role != "verse" and line and len(line) < max(map(len, before.lines)) / SHORT_LINE:
        is_open = False
    match last.role, first.role:
        case "paragraph", "paragraph":
            return is_open or first.continues
        case "list", "paragraph":
            return is_open
        case "list", "list":
            return first.continues
        case "verse", "verse":
            numbered = any(map(cues.ends_stanza, before.lines))
            return is_open or (numbered and line is not None and not cues.ends_stanza(line))
        case "table", "table":
            earlier, later = (max(row.count("\t") for row in p.lines) for p in (before, leaf))
            return earlier == later
    return False
