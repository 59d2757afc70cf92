from dataclasses import dataclass, replace

import pytest

from digitize.page import Box, Region
from digitize.page.linking import link_pages


@dataclass(frozen=True)
class Row:
    text: str | None
    regions: tuple = ()
    width: int = 1000
    height: int = 1500
    rotation: int = 0


def page(*parts):
    """From each region's role and lines. A role ending in + has guessed that it continues."""
    regions, top = [], 60
    for number, (role, *lines) in enumerate(parts, 1):
        top = 1400 if role.startswith("_") else top
        box = Box(100, top, 900, top + 40 * len(lines))
        regions.append(Region(number, role.strip("_+"), box, "en", role.endswith("+")))
        top = box.bottom + 30
    return Row("".join(f"{line}\n" for _, *lines in parts for line in lines), tuple(regions))


def described(pages, **options):
    linked = list(link_pages(pages, **options))
    assert list(link_pages(linked, **options)) == linked
    return [" ".join(r.role + "+" * r.continues for r in page.regions) for page in linked]


CLOSED = ("paragraph", "It was", "a dark", "night.")
OPEN = ("paragraph", "It was a dark", "and very stormy", "night, and the")


def test_heads_and_feet_that_alternate_are_found_despite_misreadings():
    heads = ["The Long River", "Chapter of floods", "The Lonq River", "Chapter of flcods"]
    pages = [page(("heading", head), CLOSED, ("_paragraph", "Town Press")) for head in heads]
    assert described(pages) == ["header paragraph footer"] * 4
    assert [roles.split()[0] for roles in described(pages, ahead=0)] == [
        *["heading"] * 2,
        *["header"] * 2,
    ]


def test_numbered_headings_and_a_title_are_not_running_heads():
    lessons = [page(("heading", f"Lesson {number}"), CLOSED) for number in (1, 2, 3)]
    assert described(lessons) == ["heading paragraph"] * 3
    plain = page(("heading", "The Long River"), CLOSED)
    title, body = plain.regions
    large = replace(plain, regions=(replace(title, box=Box(100, 40, 900, 110)), body))
    assert described([large, plain, plain])[:2] == ["heading paragraph", "header paragraph"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([OPEN], CLOSED, "paragraph+"),
        ([CLOSED], CLOSED, "paragraph"),
        ([OPEN, ("paragraph", "1999")], CLOSED, "paragraph"),
        ([CLOSED], ("paragraph+", "Flush, where", "others are", "indented."), "paragraph+"),
        ([OPEN, ("footnote", "1 A note", "in two lines."), ("footer", "7")], CLOSED, "paragraph+"),
        ([CLOSED, ("footnote", "1 A note with no stop")], CLOSED, "paragraph"),
        ([OPEN], ("heading", "Floods"), "heading"),
        ([OPEN, ("heading", "Floods")], ("paragraph+", "So it", "began."), "paragraph"),
        ([("list", "1. An item that", "goes on over")], CLOSED, "list+"),
        ([("verse", "क ख ॥", "ग घ ।")], ("verse", "च छ ॥"), "verse+"),
        ([("verse", "क ख ।", "ग घ ॥ १ ॥")], ("verse", "च छ ।"), "verse"),
        ([("table", "a\tb")], ("table", "c\td"), "table+"),
        ([("table", "a\tb")], ("table", "c\td\te"), "table"),
    ],
)
def test_what_runs_over_a_page(before, after, expected):
    assert described([page(*before), page(after)])[1] == expected
    assert described([page(*before), Row(None), page(after)])[2] == expected


def test_a_first_page_continues_nothing():
    first = page(("paragraph+", "So it", "began."), ("footnote+", "with no mark"))
    assert described([first, replace(first, text="And\nso on.\nnor has this\n")]) == [
        "paragraph footnote",
        "paragraph+ footnote+",
    ]


@pytest.mark.parametrize("ahead", [0, 2])
def test_no_more_pages_are_drawn_than_promised(ahead):
    pages = iter([page(CLOSED)] * 9)
    next(link_pages(pages, ahead))
    assert len(list(pages)) == 8 - ahead
