"""Which results are a file's: names that are shared, reused, changed or awkward."""

import random
import shutil
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest
from stored import answer, contents, kills, origin_of, scan, take_in

from digitize.store import paths, placing
from digitize.store.originals import find_original, kept_scan
from digitize.store.results import Results, documents
from digitize.store.tables import failed_row
from digitize.store.writing import prepare


def replaced(out):
    return sorted(item for base in out.glob("replaced/*") for item in contents(base).items())


def test_two_scans_folders_with_one_name_keep_both(tmp_path, out):
    jan, feb = tmp_path / "jan", tmp_path / "feb"
    scan(jan / "0001.png", "एक")
    scan(feb / "0001.png", "दो")
    assert [take_in(scans, out) for scans in (jan, feb, jan, feb)] == [
        ["0001.png"],
        ["feb/0001.png"],
        [],
        [],
    ]
    assert {find_original(out, rows[0]).parent for _, rows in documents(out)} == {jan, feb}
    scan(feb / "0001.png", "तीन")
    take_in(feb, out)
    assert contents(out) == {"0001.png": "एक", "feb/0001.png": "तीन"}
    assert replaced(out) == [("feb/0001.png", "दो")]


def test_a_moved_scans_folder_keeps_its_names(scans, out):
    scan(scans / "a", "एक")
    take_in(scans, out)
    moved = scans.rename(scans.with_name("moved"))
    assert take_in(moved, out) == []
    assert answer(out, "select source, root from pages") == [("a", str(moved))]


def test_a_renamed_folder_takes_its_results_and_exports_along(scans, out):
    scan(scans / "old/a", "एक\fदो")
    take_in(scans, out)
    old, new = Results(out, "old/a"), Results(out, "new/a")
    for path in (old.whole("md"), old.folder("alto") / "0001.xml", old.folder("images") / "1.jpg"):
        scan(path, "old/a")
    old.commit([failed_row(old.rows()[0], 3, "bad")])
    (scans / "old").rename(scans / "new")
    assert take_in(scans, out) == []
    assert contents(out) == {"new/a": "एक\fदो"}
    assert answer(out, "select distinct source from words") == [("new/a",)]
    assert not list(out.glob("*/old"))
    assert (new.folder("images") / "1.jpg").exists()
    assert sorted(new.outdated_exports(())) == ["alto", "md"]


def test_a_copy_is_no_renaming(scans, out):
    scan(scans / "a", "एक")
    take_in(scans, out)
    scan(scans / "b", "एक")
    assert take_in(scans, out) == ["b"]
    assert contents(out) == {"a": "एक", "b": "एक"}


@pytest.mark.parametrize("seed", range(3))
def test_renumbered_files_are_not_read_again(scans, out, seed):
    rng, texts = random.Random(seed), [f"पाठ {n}" for n in range(5)]
    for step in range(3):
        shutil.rmtree(scans)
        expected = dict(zip(map(str, rng.sample(range(7), 5)), texts, strict=True))
        for name, text in expected.items():
            scan(scans / name, text)
        assert len(take_in(scans, out)) == (0 if step else 5)
        assert contents(out) == expected
        assert replaced(out) == []


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_move_that_is_killed_is_finished(scans, out, name):
    scan(scans / "a", "एक\fदो")
    take_in(scans, out)
    Results(out, "a").whole("txt").parent.mkdir()
    Results(out, "a").whole("txt").touch()
    (scans / "a").unlink()
    scan(scans / name, "एक\fदो" if name == "b" else "तीन")
    with kills(out) as killed:
        take_in(scans, out)
    assert len(killed) > 8
    for copy in killed:
        prepare(copy)
        take_in(scans, copy)
        assert (contents(copy), replaced(copy)) == (contents(out), replaced(out))
        assert len(list(copy.rglob("txt/*.txt"))) == 1


def test_only_a_failure_that_is_gone_is_forgotten(scans, out):
    scan(scans / "read", "एक")
    take_in(scans, out)
    (scans / "read").unlink()
    (scans / "there").touch()
    for source, root in (("there", scans), ("a/gone", scans), ("elsewhere", out / "lost")):
        origin = replace(origin_of(source), root=str(root))
        Results(out, source).commit([failed_row(origin, None, "bad")])
    assert placing.forget_vanished_failures(out, str(scans)) == ["a/gone"]
    assert answer(out, "select source from pages order by 1") == [
        ("elsewhere",),
        ("read",),
        ("there",),
    ]


AWKWARD = ["a:b", "a%3Ab", 'q?"/x', "dot./x", "CON.png", "nul/x", "a\tb", "end ", "क" * 84 + "::."]


def test_portable_names_suit_windows_and_stay_apart():
    names = [*AWKWARD, "A.png", "a.png", "A/x", "a/x"]
    stored = [paths.portable_path(name) for name in names]
    assert len({name.casefold() for name in stored}) == len(names)
    for part in (part for name in stored for part in name.split("/")):
        assert not set(part) & set('<>:"|?*\\\t')
        assert part == part.rstrip(". ")
        assert not PureWindowsPath(part).is_reserved()
        assert len(part.encode()) <= 255


@pytest.mark.parametrize("strict", [False, True])
def test_a_name_changes_on_disk_only_where_the_disk_needs_it(scans, out, monkeypatch, strict):
    if strict:
        monkeypatch.setattr(placing, "_refuses", lambda _: True)
        monkeypatch.setattr(placing, "_folds_case", lambda _: True)
    expected = {name: f"पाठ {n}" for n, name in enumerate([*AWKWARD, "A.png", "a.png", "plain"])}
    for name, text in expected.items():
        scan(scans / name, text)
    take_in(scans, out)
    assert take_in(scans, out) == []
    assert contents(out) == expected
    assert [(out / "text" / name).is_dir() for name in ("a:b", "A.png")] == [not strict] * 2
    assert (out / "text/plain").is_dir()
    scan(scans / "a:b", "नया")
    take_in(scans, out)
    (retired,) = (path.name for path in (out / "replaced").iterdir())
    assert Results(out, "a:b", retired).rows()[0].text == "पाठ 0\n"


def test_a_kept_scan_is_found_after_its_ending_changed(scans, out):
    scan(scans / "a.jpg", "एक")
    take_in(scans, out)
    scan(kept := kept_scan(out, Results(out, "a.jpg").row(1).sha256, "a.jpg"), "एक")
    (scans / "a.jpg").rename(scans / "a.jpeg")
    take_in(scans, out)
    (scans / "a.jpeg").unlink()
    assert find_original(out, Results(out, "a.jpeg").row(1)) == kept
