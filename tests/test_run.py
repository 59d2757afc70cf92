"""What a run writes, and what a later run does with it."""

import os
import random
import re
import shutil
import threading
import time

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from helpers import EXAMPLES, ROOT, cli, results, rows, run, save_pages

import digitize
from digitize.batch.executors import default_workers
from digitize.errors import DigitizeError
from digitize.ingest.names import file_name, source_name
from digitize.store.paths import stored_path
from digitize.store.results import Results

ODD_NAMES = [
    "पुरानी किताब.png",
    "year=1950/source=x.png",
    "[1]*?.png",
    "_draft/_a.png",
    ".hidden.png",
    "%5Fdraft/%5Fa.png",
    "क" * 83 + "ab.png",
    "=" * 251 + ".png",
    os.fsdecode(b"caf\xe9.png"),
    "caf\\xe9.png",
    'new\nline\'s "$(x)".png',
    "a.png",
    "a.pdf",
]


def test_a_run_stores_what_read_gives(examples_read):
    (page,) = digitize.read(EXAMPLES / "notice.png")
    assert (
        (examples_read / "text/notice.png/0001.txt").read_text("utf-8")
        == page.text
        == rows(examples_read)[-1]["text"]
    )
    stored = Results(examples_read, "notice.png")
    assert [word.box for word in stored.page(stored.rows()[0]).words] == [
        word.box for word in page.words
    ]


def test_the_recipes_in_the_docs(examples_read, monkeypatch, capsys):
    monkeypatch.chdir(examples_read.parent)
    recipes = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/output.md").read_text("utf-8"), re.DOTALL
    )
    assert len(recipes) >= 3
    for recipe in recipes:
        exec(recipe, {})
        assert "notice.png" in capsys.readouterr().out


def test_any_legal_name_reaches_every_reader(scans, out, slips):
    for name in ODD_NAMES:
        (scans / name).parent.mkdir(exist_ok=True)
        slips[0][0].save(scans / name)
    assert (
        run(scans, out, formats="pdf,hocr,alto,txt")
        .counts()
        .startswith(f"{len(ODD_NAMES)} read, 0 blank, 0 with no text, 0 failed")
    )
    expected = {source_name(name) for name in ODD_NAMES}
    for tree in (out / "words", out / "pages"):
        assert set(pd.read_parquet(tree)["source"]) == expected
        assert set(pl.read_parquet(f"{tree}/**/*.parquet")["source"]) == expected
        assert {
            s for (s,) in duckdb.sql(f"select source from '{tree}/**/*.parquet'").fetchall()
        } == expected
    assert len(cli("search", out, slips[0][1].split()[2]).stdout.splitlines()) == len(ODD_NAMES)
    assert run(scans, out).unchanged == len(ODD_NAMES)


def test_no_two_names_share_a_place():
    rng, parts = (
        random.Random(0),
        [b"%", b"5F", b"_", b"=", b"3D", b"25", b"\\", b"x", b"ff", b"\xff", b"5c", b"a" * 130],
    )
    names = {os.fsdecode(b"".join(rng.choices(parts, k=rng.randint(1, 5)))) for _ in range(20_000)}
    assert all(file_name(source_name(name)) == name for name in names)
    stored = {str(stored_path(source_name(name))) for name in names}
    assert len(stored) == len(names)
    assert all(
        len(name.encode()) <= 255 and name[0] not in "._" and "=" not in name for name in stored
    )


def test_bad_files_cost_only_themselves(scans, slips):
    slips[0][0].save(scans / "good.png")
    (scans / "bad.jpg").write_bytes(b"\xff\xd8\xff junk")
    (scans / "letter.docx").write_bytes(b"PK\x03\x04")
    (scans / "gone.png").symlink_to("nowhere")
    (scans / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    (scans / "loop").symlink_to(scans)
    (scans / "self").symlink_to("self")
    os.mkfifo(scans / "pipe.png")
    out = scans / "out"
    for _ in range(2):  # Failures are tried again, and the results are not taken for scans.
        summary = run(scans, out, formats="pdf")
        assert summary.ignored == ["Thumbs.db", "loop", "pipe.png", "self"]
        assert sorted(failure.source for failure in summary.failures) == [
            "bad.jpg",
            "gone.png",
            "letter.docx",
        ]
    assert [(row["status"], row["page"]) for row in rows(out)] == [
        ("failed", None),
        ("failed", None),
        ("ok", 1),
        ("failed", None),
    ]
    status = cli("status", out, status=1).stdout
    assert "1 ok" in status and "letter.docx: the file is Word" in status and "Thumbs.db" in status
    slips[1][0].save(scans / "bad.jpg")
    assert run(scans, out).ok == 1
    assert not (out / "replaced").exists()


def test_only_what_changed_is_read_again(scans, out, slips):
    save_pages(scans / "a.tif", [image for image, _ in slips[:3]])
    assert run(scans, out).ok == 3
    before = results(out)
    (scans / "a.tif").touch()
    (out / "state/done.sqlite").write_bytes(b"damaged" * 100)
    assert run(scans, out).unchanged == 3
    (out / "words/a.tif/0002.parquet").unlink()
    assert (run(scans, out).ok, results(out)) == (1, before)
    assert run(scans, out, force=True).ok == 3
    assert run(scans, out, recognizer="hog-mlp").done == 3


def test_a_reused_name_loses_nothing(scans, out, slips):
    images, texts = zip(*slips, strict=True)
    save_pages(path := scans / "scan.tif", images[:3])
    run(scans, out, keep_scans=True)
    first, original, times = rows(out)[0]["sha256"], path.read_bytes(), path.stat()
    (out / "text/scan.tif/0002.txt").write_text("my edit")
    images[3].save(path)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert run(scans, out, keep_scans=True).replaced == ["scan.tif"]
    assert [row["text"] for row in rows(out)] == [texts[3]]
    assert [p.name for tree in ("text", "words") for p in (out / tree / "scan.tif").iterdir()] == [
        "0001.txt",
        "0001.parquet",
    ]
    assert [row["text"] for row in rows(out / "replaced" / first)] == list(texts[:3])
    assert (out / "scans" / f"{first}.tif").read_bytes() == original
    assert "scan.tif (replaced)\t3" in cli("search", out, " ".join(texts[2].split()[:3])).stdout
    for content in (original, b"not a scan"):  # Retired a second time, and the edit is still kept.
        path.write_bytes(content)
        run(scans, out)
    assert "my edit" in [p.read_text("utf-8") for p in (out / "replaced" / first).rglob("*.txt")]


def test_results_and_edits_outlive_the_scans(scans, out, slips):
    slips[0][0].save(scans / "a.png")
    run(scans, out)
    (out / "text/a.png/0001.txt").write_text("my edit")
    assert run(scans, out, force=True).edits_set_aside == ["a.png, page 1"]
    assert [path.read_text() for path in (out / "replaced").rglob("*.txt")] == ["my edit"]
    before = results(out)
    (scans / "a.png").unlink()
    assert (run(scans, out).done, results(out)) == (0, before)


def test_a_failure_does_not_undo_an_earlier_reading(examples_read, scans):
    before = results(examples_read)
    assert run(
        scans, examples_read, force=True, time_limit=1e-4, recognizer="hog-svm", layout="boxes"
    ).failures
    assert [
        row["status"] for row in rows(examples_read) if row["settings"] == before[0][0]["settings"]
    ]
    assert "failed" not in [row["status"] for row in rows(examples_read)]


def test_a_file_being_copied_waits_and_a_fresh_one_does_not(scans, out, slips):
    slips[0][0].save(scans / "fresh.png")
    done = threading.Event()

    def copy_slowly():
        with (scans / "slow.pdf").open("wb", buffering=0) as file:
            while not done.wait(0.05):
                file.write(b"%PDF-1.4\n")

    threading.Thread(target=copy_slowly).start()
    time.sleep(0.2)
    try:
        summary = run(scans, out)
    finally:
        done.set()
    assert (summary.ok, summary.still_copying, summary.failures) == (1, ["slow.pdf"], [])
    shutil.copy(EXAMPLES / "booklet.pdf", scans / "slow.pdf")
    assert run(scans, out).ok == 3


def test_a_newer_format_is_left_alone(examples_read, scans):
    path = examples_read / "pages/notice.png/pages.parquet"
    pq.write_table(
        pq.ParquetFile(path).read().replace_schema_metadata({"digitize.format": "3"}), path
    )
    with pytest.raises(DigitizeError, match="newer release"):
        run(scans, examples_read)


def test_what_cannot_start_says_why(scans, out):
    for arguments, cause in [
        ((scans / "absent", out), "does not exist"),
        ((scans, scans), "among the scans"),
        ((scans, EXAMPLES / "notice.png"), "must be a folder"),
        ((scans, out, "--recognizer", "nonesuch"), "hog-line"),
        ((scans, out, "--recognizer", EXAMPLES / "notice.png"), "not a digitize model"),
        ((scans, out, "--formats", "docx"), "no format docx"),
    ]:
        assert cause in cli("run", *arguments, status=2).stderr


def test_workers_fit_a_containers_memory(tmp_path):
    (limit := tmp_path / "memory.max").write_text(f"{2**30}\n")
    assert default_workers((str(limit),)) == 1
    limit.write_text("max\n")
    assert default_workers((str(limit),)) == default_workers(())
