"""Files that move, vanish or keep failing, and results that are damaged or half renewed."""

import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from helpers import cli, eventually, results, rows, run, running, save_pages
from PIL import Image

from digitize.batch.batches import PAGES_A_BATCH, batches_of
from digitize.batch.status import status_of
from digitize.batch.summary import Summary
from digitize.store.results import Results


def texts(out):
    return [(row["source"], row["text"]) for row in rows(out)]


def test_two_folders_with_one_name_are_both_kept(tmp_path, out, slips):
    for month, (image, _) in zip(("jan", "feb"), slips, strict=False):
        (tmp_path / month).mkdir()
        image.save(tmp_path / month / "0001.png")
    summaries = [run(tmp_path / month, out) for month in ("jan", "feb") * 2]
    assert [(each.ok, each.unchanged) for each in summaries] == [(1, 0), (1, 0), (0, 1), (0, 1)]
    assert texts(out) == [("0001.png", slips[0][1]), ("feb/0001.png", slips[1][1])]
    assert not (out / "replaced").exists()


def test_renamed_and_swapped_files_are_not_read_again(scans, out, slips):
    (scans / "box").mkdir()
    for name, (image, _) in zip(("a.png", "b.png", "box/c.png"), slips, strict=False):
        image.save(scans / name)
    run(scans, out, formats="txt")
    for old, new in (("a.png", "x"), ("b.png", "a.png"), ("x", "b.png"), ("box", "shelf")):
        (scans / old).rename(scans / new)
    summary = run(scans, out, formats="txt")
    assert (summary.done, summary.unchanged, len(summary.renamed)) == (0, 3, 3)
    expected = [("a.png", slips[1][1]), ("b.png", slips[0][1]), ("shelf/c.png", slips[2][1])]
    assert texts(out) == expected
    assert {path.name: path.read_text("utf-8") for path in out.glob("txt/**/*.txt")} == {
        f"{source.rpartition('/')[2]}.txt": text for source, text in expected
    }
    assert (summary.replaced, list(out.glob("replaced/**/*.parquet"))) == ([], [])


def test_a_failure_is_new_once_and_leaves_with_its_file(scans, out):
    (bad := scans / "bad.png").write_bytes(b"junk")
    assert [len(run(scans, out).new_failures) for _ in range(2)] == [1, 0]
    assert "Failed, as known (1):\n  bad.png" in cli("status", out, status=1).stdout
    bad.write_bytes(b"other junk")
    assert run(scans, out).new_failures
    assert "Failed, and new (1):\n  bad.png" in cli("status", out, status=1).stdout
    bad.unlink()
    assert run(scans, out).vanished == ["bad.png"]
    assert "bad.png: " not in cli("status", out).stdout


def test_a_folder_that_has_become_empty_is_named(scans, out, slips):
    slips[0][0].save(scans / "a.png")
    assert not run(scans, out).empty
    before = results(out)
    (scans / "a.png").unlink()
    assert f"{scans} is empty" in "".join(run(scans, out).lines())
    assert f"{scans} is empty" in "".join(status_of(out, 5).lines(5))
    assert results(out) == before


@pytest.mark.parametrize("name", ["words/a.tif/0002.parquet", "pages/a.tif/pages.parquet"])
def test_a_result_that_is_cut_short_is_named_and_made_again(scans, out, slips, name):
    save_pages(scans / "a.tif", [image for image, _ in slips[:3]])
    run(scans, out)
    before = results(out)
    (out / name).write_bytes((out / name).read_bytes()[:200])
    assert "a.tif" in cli("export", out, "--formats", "alto", status=1).stderr
    assert run(scans, out).ok
    assert results(out) == before


def test_an_interrupted_change_of_recognizer_mixes_no_page(scans, out, slips):
    save_pages(scans / "a.tif", [image for image, _ in slips] * 8)
    run(scans, out)
    with running(scans, out, recognizer="hog-mlp"):
        eventually(lambda: len(list(out.glob("state/pending/[!.]*"))) > 3)
    run_again = {row["page"] for row in rows(out) if row["recognizer"] == "hog-mlp"}
    assert run_again
    for row in rows(out):
        words = pq.read_table(out / f"words/a.tif/{row['page']:04}.parquet")["text"].to_pylist()
        assert words == row["text"].split()
        assert (out / f"text/a.tif/{row['page']:04}.txt").read_text("utf-8") == row["text"]
    assert run(scans, out, recognizer="hog-mlp").unchanged == len(run_again)


def test_an_export_that_fails_costs_only_its_document(scans, out, slips, tmp_path):
    for name, (image, _) in zip(("a.png", "b.png"), slips, strict=False):
        image.save(scans / name)
    Image.new("L", (1, 5000)).save(scans / "thread.png")
    (out / "pdf/a.png.pdf").mkdir(parents=True)  # Nothing can take its place.
    summary = run(scans, out, formats="pdf")
    assert "a.png" in [each.source for each in summary.failures if "export failed" in each.error]
    assert (out / "pdf/b.png.pdf").is_file()
    shutil.rmtree(out / "pdf/a.png.pdf")
    run(scans, out, formats="pdf")
    assert (out / "pdf/a.png.pdf").is_file()


def test_status_lists_as_many_as_are_asked_for(scans, out, slips):
    save_pages(scans / "a.tif", [image for image, _ in slips] * 3)
    run(scans, out)
    assert cli("status", out, "--most", 15).stdout.count("a.tif, page") == 15


def test_unread_text_outranks_a_few_doubtful_words(examples_read):
    row, summary = Results(examples_read, "notice.png").rows()[0], Summary("")
    for page, (confidence, unread) in enumerate([(1, 0), (0.9, 0), (0.99, 0.3), (0.95, 0)], 1):
        summary.count(replace(row, page=page, confidence=confidence, unread=unread))
    assert [each.page for each in summary.doubtful] == [3, 2, 4]


def test_batches_hold_each_page_once_and_in_order():
    parts = [(name, range(1, count)) for name, count in enumerate((2, 451, 2, 150, 2, 201))]
    batches = list(batches_of(parts, 1, divide=True))
    assert [(name, n) for batch in batches for name, some in batch.parts for n in some] == [
        (name, n) for name, numbers in parts for n in numbers
    ]
    sizes = [sum(len(some) for _, some in batch.parts) for batch in batches]
    assert set(sizes[:-1]) == {PAGES_A_BATCH} and sizes[-1] <= PAGES_A_BATCH
