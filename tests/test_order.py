"""Reading order, on pages that need no weights."""

import random
from collections import Counter

import pytest
from typeset import PITCH, Forme, width_of

DISTORTIONS = [{}, {"curl": 35, "longest": 3}, {"lean": 0.025}, {"lean": -0.025, "longest": 4}]


@pytest.mark.parametrize("distortions", DISTORTIONS, ids=str)
def test_columns_under_a_heading(distortions):
    page = Forme()
    expected = [
        ("heading", page.centre(450, 100, page.words(4), 1.8)),
        ("paragraph", page.paragraph(60, 440, 180, 12)),
        ("paragraph", page.paragraph(60, 440, page.y, 20, closed=False)),
        ("paragraph+", page.paragraph(460, 840, 180, 9, indent=0)),
        ("paragraph", page.paragraph(460, 840, page.y, 23)),
    ]
    assert page.regions(**distortions) == expected


@pytest.mark.parametrize("longest", [2, 3, 5, 99])
@pytest.mark.parametrize("curl", [-50, 50])
def test_the_pieces_of_curved_lines_never_swap(curl, longest):
    page = Forme()
    texts = [page.paragraph(60, 840, 150 + 5 * PITCH * n, 5) for n in range(5)]
    assert page.regions(curl=curl, longest=longest) == [("paragraph", text) for text in texts]


def test_no_line_crosses_a_rule_however_close_or_broken():
    page = Forme()
    left = page.paragraph(60, 440, 100, 30)
    right = page.paragraph(446, 840, 100, 30)
    for top, bottom in ((104, 400), (408, 900)):
        page.rule(443, top, 443, bottom)
    assert page.regions() == [("paragraph", left), ("paragraph", right)]


def test_lines_that_ran_over_a_faded_rule_are_cut_at_it():
    page = Forme()
    texts = [page.paragraph(left, left + 384, 100, 30) for left in (55, 447)]
    for top, bottom in ((95, 250), (480, 900)):
        page.rule(443, top, 443, bottom)
    page.lines[8][2].extend(page.lines.pop(38)[2])
    assert page.regions() == [("paragraph", text) for text in texts]


def test_numbers_within_a_double_rule_stay_out_of_the_text():
    page = Forme()
    texts = [page.paragraph(left, left + 370, 100, 30) for left in (60, 462)]
    for x in (435, 457):
        page.rule(x, 95, x, 900)
    number = page.put(440, 100 + 9 * PITCH, "10", 0.6)
    assert page.regions() == [*(("paragraph", text) for text in texts), ("margin", number)]


def test_a_river_in_justified_text_is_no_gutter():
    page = Forme()
    lines = [page.paragraph(60, 840, 100, 4, closed=False)]
    for _ in range(4):
        y = page.y
        lines += [
            page.paragraph(a, b, y, 1, indent=0, closed=False) for a, b in ((60, 430), (460, 840))
        ]
    lines.append(page.paragraph(60, 840, page.y, 4, indent=0))
    assert page.regions() == [("paragraph", " ".join(lines))]


@pytest.mark.parametrize("ruled", [False, True])
def test_a_newspaper_is_read_article_by_article(ruled):
    page, expected = Forme(1300, 1500), []

    def article(lefts, top, count):
        title = page.words(3 * len(lefts))
        size = (lefts[-1] + 220 - lefts[0]) / width_of(title)
        expected.append(page.put(lefts[0], top, title, size))
        for left in lefts:
            last = left == lefts[-1]
            indent = 25 * (left == lefts[0])
            expected.append(page.paragraph(left, left + 220, top + 55, count, 1, indent, last))

    article([40, 280, 520], 60, 14)
    article([40, 280, 520], 530, 14)
    article([760, 1000], 60, 31)
    article([40, 280, 520, 760, 1000], 1020, 12)
    if ruled:
        page.rule(40, 508, 745, 508)
        page.rule(750, 50, 750, 990)
        page.rule(40, 995, 1220, 995)
    assert [text for _, text in page.regions()] == expected


def test_stacked_articles_with_short_headlines_are_parted_by_their_rule():
    page, expected = Forme(), []
    for top in (80, 560):
        expected.append(page.put(60, top, page.words(2), 1.8))
        expected.append(page.paragraph(60, 440, top + 50, 14, closed=False))
        expected.append(page.paragraph(460, 840, top + 50, 14, indent=0))
    page.rule(60, 530, 840, 530)
    assert [text for _, text in page.regions()] == expected


def test_each_page_of_a_spread_keeps_its_head_and_footnotes():
    page, expected = Forme(1600, 1000), []
    for number, left in ((12, 80), (13, 880)):
        head = page.put(left, 50, str(number)) + " " + page.centre(left + 320, 50, page.words(2))
        first = number == 12
        body = page.paragraph(left, left + 640, 110, 24, indent=25 * first, closed=not first)
        page.rule(left, 770, left + 160, 770)
        note = page.paragraph(left, left + 640, 790, 3, 0.8, mark="1")
        expected += [("header", head), ("paragraph" + "+" * (not first), body), ("footnote", note)]
    assert page.regions() == expected


@pytest.mark.parametrize("size", [0.75, 1])
@pytest.mark.parametrize("left", [30, 725])
def test_margin_notes_follow_the_text(left, size):
    page = Forme()
    body = page.paragraph(180, 710, 100, 30)
    notes = [page.paragraph(left, left + 135, top, 3, size, 0, pitch=22) for top in (154, 520)]
    assert page.regions() == [("paragraph", body), *(("margin", note) for note in notes)]


def test_a_note_that_was_read_as_part_of_a_line_is_cut_off():
    page = Forme()
    body = page.paragraph(100, 700, 100, 20)
    page.lines[6][2].extend([("१८७२", 705, 749), ("चा", 754, 765)])
    page.lines[7][2].append(("कायदा", 705, 738))
    assert page.regions() == [("paragraph", body), ("margin", "१८७२ चा कायदा")]


@pytest.mark.parametrize("style", ["boxed", "tinted", "small"])
def test_a_sidebar_that_the_text_flows_round_stays_out_of_its_sentence(style):
    page = Forme()
    body = [page.paragraph(60, 840, 100, 6, closed=False)]
    body.append(page.paragraph(60, 440, page.y, 12, indent=0, closed=False))
    body.append(page.paragraph(60, 840, page.y, 6, indent=0))
    side = page.paragraph(485, 825, 290, 9, 0.8 if style == "small" else 1)
    if style == "boxed":
        page.grid((470, 840), (270, 560))
    page.pixels[270:560, 470:840] -= 30 * (style == "tinted")
    assert page.regions() == [("paragraph", " ".join(body)), ("margin", side)]


@pytest.mark.parametrize("gap", [0, 8, 25])
def test_cards_are_read_one_by_one(gap):
    page, expected = Forme(), []
    for number in range(9):
        left, top = 40 + (250 + gap) * (number % 3), 500 + (150 + gap) * (number // 3)
        page.grid((left, left + 250), (top, top + 150))
        lines = [page.put(left + 12, top + 14, str(211 + number))]
        lines += [page.put(left + 12, top + 14 + PITCH * n, page.words(3)) for n in (1, 2, 3, 4)]
        expected.append(("paragraph", " ".join(lines)))
    assert page.regions() == expected


def test_a_picture_and_its_caption_stand_between_paragraphs():
    page = Forme()
    first = [page.paragraph(60, 840, 100, 4, closed=False)]
    first.append(page.paragraph(60, 480, page.y, 12, indent=0, closed=False))
    first.append(page.paragraph(60, 840, page.y, 3, indent=0))
    second = page.paragraph(60, 840, page.y, 4)
    page.pictures.append((500, 210, 840, 470))
    caption = page.centre(670, 485, page.words(3), 0.8)
    assert page.regions() == [
        ("paragraph", " ".join(first)),
        ("picture", ""),
        ("caption", caption),
        ("paragraph", second),
    ]


def test_unread_lines_keep_their_place_in_a_paragraph():
    page = Forme()
    before = page.paragraph(60, 840, 100, 6, closed=False)
    page.unread.append((60, page.y - 4, 840, page.y + 2 * PITCH - 10))
    after = page.paragraph(60, 840, page.y + 2 * PITCH, 6, indent=0)
    assert page.regions() == [("paragraph", before), ("unread", ""), ("paragraph+", after)]


@pytest.mark.parametrize("seed", range(60))
def test_every_word_comes_out_once_from_any_jumble(seed):
    rng, page = random.Random(seed), Forme(*random.Random(seed).sample([900, 1300], 2))

    def place():
        return 20 * rng.randrange(1, 40), PITCH * rng.randrange(1, 30)

    for _ in range(rng.choice([0, 1, 3, 20, 80])):
        text = rng.choice([page.words(rng.randint(1, 6)), str(rng.randrange(99)), "।", "(क)"])
        page.put(*place(), text, rng.choice([0.6, 1, 1, 1, 2]))
    for _ in range(rng.randrange(3)):
        left, top = place()
        page.paragraph(left, left + rng.choice([150, 500]), top, rng.randint(1, 9))
    for _ in range(rng.randrange(4)):
        xs, ys = map(sorted, zip(*(place() for _ in range(rng.randint(2, 4))), strict=True))
        page.grid(xs, ys)
        rng.choice([page.pictures, page.unread]).append((xs[0], ys[0], xs[1] + 30, ys[1] + 30))
    read = page.page(curl=rng.choice([0, 20]))
    printed = [word for _, _, spans in page.lines for word, _, _ in spans]
    assert Counter(word.text for word in read.words) == Counter(printed)
    assert [region.number for region in read.regions] == [*range(1, len(read.regions) + 1)]
    worded = [r.number for r in read.regions if r.role not in ("picture", "unread")]
    assert [*dict.fromkeys(line.region for line in read.lines)] == worded
    for line in read.lines:
        in_table = read.regions[line.region - 1].role == "table"
        assert all(bool(word.row) == bool(word.column) == in_table for word in line.words)
