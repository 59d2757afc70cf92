"""How time and memory grow with the job."""

import os
import random
import time
from dataclasses import replace
from pathlib import Path

import pikepdf
import pyarrow.parquet as pq
from measure import DIGITIZE, copy_distinctly, cost_of, dev_pages, heading, row, scans_in
from PIL import Image

from digitize.output import tables
from digitize.output.store import Results, documents


def runs(data: Path, scratch: Path) -> None:
    """Small pages, so that the run's own costs are not hidden by reading."""
    (empty := scratch / "empty").mkdir()
    start_up = cost_of(DIGITIZE, "run", empty, scratch / "none")
    print(f"\nA run on an empty folder: {start_up.wall:.1f} s, {start_up.cpu:.1f} CPU s")
    heading(
        "Start-up subtracted",
        "CPU ms a page",
        "Of which the coordinator",
        "Coordinator MB",
        "Worker MB",
        "Rerun s",
    )
    words = scans_in(data / "printed/dev/hin_words")[:100]
    jobs = [
        (f"{100 * n} word images", copy_distinctly(words, n, scratch / f"{n}"), 100 * n, 2)
        for n in (20, 200)
    ]
    jobs += [(f"One G4 PDF of {n} pages", _long_pdf(data, n, scratch), n, 2) for n in (100, 1000)]
    pages = copy_distinctly(dev_pages(data), 5, scratch / "pages")
    jobs += [(f"255 dev pages, {n} at a time", pages, 255, n) for n in (1, 2)]
    for number, (name, scans, count, workers) in enumerate(jobs):
        first, again = (
            cost_of(DIGITIZE, "run", scans, scratch / f"out{number}", "--workers", workers)
            for _ in range(2)
        )
        spent = (
            1000 * (a - b) / count
            for a, b in ((first.cpu, start_up.cpu), (first.own_cpu, start_up.own_cpu))
        )
        row(
            name, *spent, round(first.memory), round(first.child_memory), again.wall - start_up.wall
        )


def archive(data: Path, scratch: Path) -> None:
    scans = copy_distinctly(dev_pages(data), 1, scratch / "scans")
    cost_of(DIGITIZE, "run", scans, seed := scratch / "seed")
    heading("Wall s", "First time", "Again")
    for count in (1000, 10_000, 100_000):
        out = _grown(seed, count, scratch / str(count))
        commands = {
            "`search`": ("search", out, "अनुक्रमणिका पाणी"),
            "`query`, counting pages": ("query", out, "select count(*) from pages"),
        }
        if count <= 10_000:
            commands["`query`, counting unsure words"] = (
                "query",
                out,
                "select count(*) from words where confidence < 0.9",
            )
            commands |= {"`report`": ("report", out), "`export`, all four formats": ("export", out)}
        for name, command in commands.items():
            row(f"{name}, {count:,} pages", *(cost_of(DIGITIZE, *command).wall for _ in range(2)))


def _long_pdf(data: Path, count: int, scratch: Path) -> Path:
    sources = [
        Image.open(path).convert("1") for path in scans_in(data / "printed/dev/san_modern")[:10]
    ]
    sources[0].save(scratch / "ten.pdf", save_all=True, append_images=sources[1:], resolution=400)
    with pikepdf.new() as pdf:
        copies = [pikepdf.open(scratch / "ten.pdf") for _ in range(count // 10)]
        for copy in copies:  # Each opened anew, so that no two pages share an image.
            pdf.pages.extend(copy.pages)
        pdf.save(scratch / f"{count}.pdf")
    return scratch / f"{count}.pdf"


def _grown(seed: Path, count: int, out: Path) -> Path:
    """An archive of one-page documents, the worst case, each with its words shuffled."""
    rng, found = (
        random.Random(0),
        [(r, rows[0]) for r, rows in documents(seed) if rows[0].height < 2000],
    )
    vocabulary = [word for _, rows in documents(seed) for word in (rows[0].text or "").split()]
    (out / "state").mkdir(parents=True)
    (out / "scans").mkdir()
    for _, original in found:
        os.link(Path(original.root, original.source), out / "scans" / f"{original.sha256}.jpeg")
    for number in range(count):
        (results, original), copy = (
            found[number % len(found)],
            Results(out, f"{number // 1000}/{number}.jpeg"),
        )
        text = "".join(" ".join(rng.choices(vocabulary, k=6)) + "\n" for _ in range(24))
        copy.pages_path.parent.mkdir(parents=True)
        pq.write_table(
            tables.pages_table([replace(original, source=copy.source, text=text)]), copy.pages_path
        )
        if count <= 10_000:
            copy.words_path(1).parent.mkdir(parents=True)
            os.link(results.words_path(1), copy.words_path(1))
    time.sleep(2)  # Until the folders are old enough to be remembered.
    return out
