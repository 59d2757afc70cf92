"""What edits do to a page, and how they meet one another."""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from helpers import SHARED, needs_shared
from specimens.canvas import DEVANAGARI

import digitize
from digitize.page import Box, Char, Line, Page, Region, Word, regions_around
from digitize.store.conflicts import admit
from digitize.store.draft import Draft
from digitize.store.edits import Edit, PageId, Place, edits_as_json, is_done, read_edits

SERIAL, START = count(), datetime(2027, 1, 1, tzinfo=UTC)


def edit(page, kind="text", places=(), *texts, **more):
    serial = next(SERIAL)
    when, size = START + timedelta(seconds=serial), (page.width, page.height)
    return Edit(f"e{serial}", "asha", when, kind, *size, tuple(places), texts, **more)


def place(words):
    return Place(tuple(word.box for word in words), " ".join(word.text for word in words))


def retyping(page, index, *texts, words=slice(None)):
    return edit(page, "text", [place(page.lines[index].words[words])], *texts)


def taken(page, *edits):
    draft = Draft(page)
    for one in edits:
        draft = admit(draft, [one]).draft
    return draft


def typeset(text, pitch=40, height=30):
    """Each letter is 10 pixels wide. A blank line starts a region, and tabs make a table."""
    lines, region = [], 1
    for n, printed in enumerate(text.split("\n")):
        region += not printed
        words, left = [], 10
        for column, cell in enumerate(printed.split("\t"), 1):
            for word in cell.split():
                edges = [(left + 10 * k, 10 + n * pitch) for k in range(len(word))]
                boxes = [Box(x, y, x + 10, y + height) for x, y in edges]
                chars = tuple(map(Char, word, [0.5] * len(word), boxes))
                words.append(Word(chars, 0.5, *((n + 1, column) if "\t" in text else ())))
                left += 10 * len(word) + 10
        lines += [Line(tuple(words), region)] if words else []
    regions = regions_around(lines)
    return Page("x", 1, "ok", tuple(lines), None, 1000, 1000, regions=regions)


def shaken(page, rng, by=1):
    """As another model would box it."""

    def word(old):
        shift = [rng.randint(-by, by), rng.randint(-by, by)] * 2
        boxes = (Box(*(e + s for e, s in zip(c.box, shift, strict=True))) for c in old.chars)
        return replace(old, chars=tuple(replace(c, box=next(boxes)) for c in old.chars))

    lines = (replace(line, words=tuple(map(word, line.words))) for line in page.lines)
    return replace(page, lines=tuple(lines))


@pytest.mark.parametrize("degrees", [0, 9, 90])
def test_random_edits_agree_with_a_list_of_lines_in_any_reading(notice, degrees):
    (page,) = digitize.read(notice.rotate(degrees, expand=True, fillcolor=240))
    for seed in range(8):
        rng, draft = random.Random(seed), Draft(page)
        history = [[line.text.split() for line in page.lines]]
        for _ in range(12):
            now, lines = draft.page(), [list(words) for words in history[-1]]
            n, action = rng.randrange(len(lines) - 1), rng.randrange(5)
            words, k, new = lines[n], rng.randrange(len(lines[n])), rng.choice(DEVANAGARI)
            if action == 0:
                words[k] = new
                made = retyping(now, n, new, words=slice(k, k + 1))
            elif action == 1 and k:
                lines[n : n + 1] = words[:k], words[k:]
                made = retyping(now, n, " ".join(words[:k]), " ".join(words[k:]))
            elif action == 2:
                words += lines.pop(n + 1)
                places = [place(line.words) for line in now.lines[n : n + 2]]
                made = edit(now, "text", places, " ".join(words))
            elif action == 3 and len(lines) > 4:
                del lines[n]
                made = retyping(now, n, "")
            else:
                words.insert(k, new)
                made = retyping(now, n, " ".join(words))
            draft, _, conflicts = admit(draft, [made])
            history.append(lines)
            assert not conflicts
            assert [line.text.split() for line in draft.page().lines] == lines
        assert all(w.box.left < w.box.right and w.box.top < w.box.bottom for w in now.words)
        assert Draft(shaken(page, rng), draft.edits).page().text == draft.page().text
        for made, lines in zip(draft.edits[::-1], history[-2::-1], strict=True):
            draft = draft.adding(edit(page, "undo", undoes=(made.id,)))
            assert [line.text.split() for line in draft.page().lines] == lines
        assert draft.page() == page


@needs_shared
def test_no_other_line_of_a_real_page_changes():
    """Every second line is corrected at a time, so each is both corrected and a neighbour."""
    checked, wrong = 0, []
    for path in sorted((SHARED / "data/printed/unlabelled").iterdir()):
        for page in digitize.read(path):
            for first in (0, 1):
                expected = [line.text for line in page.lines]
                numbers = range(first, len(expected), 2)
                expected[first::2] = [f"ठीक{n}" for n in numbers]
                edits = taken(page, *(retyping(page, n, expected[n]) for n in numbers)).edits
                checked += len(edits)
                for reading in (page, shaken(page, random.Random(first))):
                    if (found := Draft(reading, edits).page().text.splitlines()) != expected:
                        wrong.append((path.name, page.number, set(found) ^ set(expected)))
    assert checked > 1000 and not wrong


def test_a_neighbour_is_kept_even_if_the_corrected_line_is_not_found_again():
    page = typeset("one two three\nfour five six", pitch=12)
    edits = taken(page, retyping(page, 0, "uno")).edits
    again = replace(page, lines=page.lines[1:])
    assert Draft(shaken(again, random.Random(0)), edits).page().text == "uno\nfour five six\n"


def test_a_word_that_only_a_later_reading_finds_is_not_doubled():
    page = typeset("one two")
    edits = taken(page, retyping(page, 0, "one two |")).edits
    assert Draft(typeset("one two |"), edits).page().text == "one two |\n"
    assert Draft(typeset("one two three"), edits).page().text == "one two | three\n"


def test_a_mended_word_leaves_the_rest_to_a_later_reading():
    page = typeset("onc twq thrce")
    edits = taken(page, retyping(page, 0, "two", words=slice(1, 2))).edits
    better = Draft(typeset("one twq three"), edits).page()
    assert better.text == "one two three\n"
    assert [word.origin for word in better.words] == ["ocr", "person", "ocr"]
    first, second, third = page.lines[0].words
    run_together = Line((replace(first, chars=first.chars + second.chars), third))
    assert Draft(replace(page, lines=(run_together,)), edits).page().text == "onc two thrce\n"


def test_a_drawn_line_fills_what_was_unread_and_gives_way_to_a_reading_of_it():
    page = typeset("one two\n\n\n\nsix")
    first, last = page.regions
    gap = Region(2, "unread", Box(10, 50, 200, 130))
    lines = page.lines[0], replace(page.lines[1], region=3)
    page = replace(page, lines=lines, regions=(first, gap, replace(last, number=3)), unread=0.5)
    upper = edit(page, "text", [Place((Box(5, 46, 205, 88),), "")], "three four")
    lower = edit(page, "text", [Place((Box(5, 88, 205, 132),), "")], "five")
    assert 0.2 < taken(page, upper).page().unread < 0.3
    draft = taken(page, lower, upper)
    assert (draft.page().text, draft.page().unread) == ("one two\nthree four\nfive\nsix\n", 0)
    assert "unread" not in [region.role for region in draft.page().regions]
    found = typeset("one two\nthrce four\nfive\n\nsix")
    assert Draft(found, draft.edits).page().text == draft.page().text


def test_a_line_can_be_added_to_a_page_with_no_text_and_removed_again():
    page = Page("x", 1, "no_text", width=100, height=100, unread=1.0)
    draft = taken(page, edit(page, "text", [Place((Box(5, 5, 95, 30),), "")], "शब्द"))
    assert (draft.page().status, draft.page().text) == ("ok", "शब्द\n")
    gone = admit(draft, [retyping(draft.page(), 0, "")]).draft
    assert (gone.page().status, gone.page().regions) == ("no_text", ())
    assert [version.text for version in gone.lines[0].versions] == ["शब्द", ""]


def test_a_sloppy_box_takes_nothing_from_the_line_that_it_overlaps():
    page = typeset("one two")
    drawn = edit(page, "text", [Place((Box(0, 15, 200, 60),), "")], "three")
    assert sorted(taken(page, drawn).page().text.splitlines()) == ["one two", "three"]


def test_regions_take_a_role_and_an_order():
    page = typeset("title\n\none two\nthree four\n\nnote")
    title, body, note = (Place((region.box,)) for region in page.regions)
    edits = [
        edit(page, "role", [title], role="heading"),
        edit(page, "order", [note, body]),
        edit(page, "role", [body], role="table"),
        retyping(page, 1, "one\ttwo"),
    ]
    for reading in (page, shaken(page, random.Random(0))):
        done = taken(reading, *edits).page()
        assert done.text == "title\nnote\none\ttwo\nthree four\n"
        assert [region.role for region in done.regions] == ["heading", "paragraph", "table"]
        assert [line.region for line in done.lines] == [1, 2, 3, 3]
        assert [(w.row, w.column) for w in done.words][2:] == [(1, 1), (1, 2), (2, 1), (2, 1)]
    plain = taken(page, *edits, edit(page, "role", [body], role="verse")).page()
    assert "\t" not in plain.text and not any(word.row for word in plain.words)
    assert taken(typeset("elsewhere"), edit(page, "role", [note], role="footer")).stray


def test_a_word_in_a_table_keeps_its_cell():
    page = typeset("a\tb c\td\n\te\tf")
    edits = retyping(page, 0, "x y", words=slice(2, 3)), retyping(page, 1, "z", words=slice(1))
    assert taken(page, *edits).page().text == "a\tb x y\td\n\tz\tf\n"


def test_two_people_on_the_same_words_conflict_until_one_settles_it():
    page = typeset("onc twq")
    first, second = retyping(page, 0, "one two"), retyping(page, 0, "once twice")
    draft, _, (conflict,) = admit(taken(page, first), [second])
    assert (conflict.standing.id, conflict.new.held) == (first.id, True)
    assert draft.page().text == "one two\n"
    choice = replace(retyping(draft.page(), 0, "once twice"), undoes=(second.id,))
    draft, _, conflicts = admit(draft, [choice, first])
    assert (draft.page().text, conflicts, second.id in draft.undone) == ("once twice\n", [], True)


def test_two_people_who_agree_or_mend_different_words_do_not_conflict():
    page = typeset("onc twq")
    one, two = (retyping(page, 0, w, words=slice(n, n + 1)) for n, w in enumerate(["one", "two"]))
    draft = taken(page, one, two, retyping(page, 0, "one two"))
    assert draft.page().text == "one two\n" and not any(each.held for each in draft.edits)


def test_an_edit_of_a_line_that_another_removed_is_held():
    page = typeset("one\ntwo")
    assert taken(page, retyping(page, 0, ""), retyping(page, 0, "uno")).edits[1].held


def test_taking_back_can_itself_be_taken_back(tmp_path):
    page = typeset("one")
    done = edit(page, "done")
    undo = edit(page, "undo", undoes=(done.id,))
    redo = edit(page, "undo", undoes=(undo.id,))
    edits = taken(page, retyping(page, 0, "uno"), done, undo, redo).edits
    assert [is_done(edits[:n]) for n in (1, 2, 3, 4)] == [False, True, False, True]
    (path := tmp_path / "c.json").write_bytes(edits_as_json(name := PageId("0" * 64, 1), edits))
    assert read_edits(path) == {name: edits}
    assert json.loads(path.read_bytes())["edits"][0]["who"] == "asha"
