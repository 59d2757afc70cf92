"""How time and memory grow with the job."""

import os
import pickle
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import pikepdf
import sleepers
from measure import DIGITIZE, copy_distinctly, cost_of, dev_pages, heading, row, scans_in
from PIL import Image
from sizes import sized
from specimens.layouts import specimen

from digitize.batch import finishing, jobs, planning, reading
from digitize.batch.run import Run
from digitize.store.results import documents

MANY_WORKERS = 64


def runs(data: Path, scratch: Path) -> None:
    """Small pages, so that the run's own costs are not hidden by reading."""
    (empty := scratch / "empty").mkdir()
    start_up = min(cost_of(DIGITIZE, "run", empty, scratch / "none") for _ in range(3))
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
        for n in sorted({sized(10), sized(100)})
    ]
    lengths = sorted({10 * sized(10), 10 * sized(100)})
    jobs += [(f"One G4 PDF of {n} pages", _long_pdf(data, n, scratch), n, 2) for n in lengths]
    pages = copy_distinctly(dev_pages(data), sized(5), scratch / "pages")
    count = len(scans_in(pages))
    jobs += [(f"{count} dev pages, {n} at a time", pages, count, n) for n in (1, 2)]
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


def limits(_data: Path, scratch: Path) -> None:
    page = specimen("plain", 400)[0]
    (a4 := scratch / "a4").mkdir()
    for number in range(40):
        page.resize((2480, 3508 - number)).convert("RGB").save(a4 / f"{number}.jpg")
    worker = cost_of(DIGITIZE, "run", a4, scratch / "out").child_memory
    print(f"\nA worker on 300 dpi colour A4: {worker:.0f} MB")
    Image.fromarray(np.tile(page.resize((3000, 3800)), (5, 5))).save(scratch / "huge.jpg")
    cost = cost_of(DIGITIZE, "read", scratch / "huge.jpg")
    print(f"A page of 285 megapixels: {cost.cpu:.1f} CPU s, {cost.memory:.0f} MB")
    with subprocess.Popen([DIGITIZE, "run", a4, scratch / "stopped", "--workers", "1"]) as run:
        while not (scratch / "stopped/text").exists():
            time.sleep(0.01)
        start = time.perf_counter()
        run.send_signal(signal.SIGINT)
    print(f"Ctrl-C: {time.perf_counter() - start:.1f} s")


def feeding(data: Path, scratch: Path) -> None:
    """The whole flow, over real worker processes that sleep in place of reading."""
    from digitize.flows import digitize_folder

    digitize_folder(copy_distinctly(dev_pages(data)[::5], 1, scratch / "real"), scratch / "seed")
    samples = [rows[0] for _, rows in documents(scratch / "seed")]
    (scratch / "rows").write_bytes(pickle.dumps(samples))
    os.environ[sleepers.ROWS] = str(scratch / "rows")
    dot, count = Image.new("L", (8, 8)), sized(20_000)
    heading(
        f"{count:,} pages, {MANY_WORKERS} workers",
        "The coordinator's CPU ms a page: before the reading",
        "During it",
        "After it",
        f"Workers that it can feed, at {1000 * sleepers.PAGE_SECONDS:.0f} ms a page",
        "With the time before and after counted",
        "Workers kept busy here",
    )
    for name, pages in (("Books of 250 pages", 250), ("Files of one page", 1)):
        dot.save(scratch / "dots.tif", save_all=True, append_images=[dot] * (pages - 1))
        scans = copy_distinctly([scratch / "dots.tif"], count // pages, scratch / f"scans{pages}")
        marks = [time.process_time()]
        with (
            mock.patch.object(jobs, "read_page", sleepers.read_page),
            mock.patch.object(reading, "SMALL_FILE", 0),  # These stand for whole pages.
            mock.patch.object(planning, "plan", _marking(planning.plan, marks)),
            mock.patch.object(finishing, "finish", _marking(finishing.finish, marks)),
        ):
            read = digitize_folder(scans, out := scratch / f"out{pages}", workers=MANY_WORKERS).ok
        start, _, planned, all_read, _ = marks
        spent = np.diff([start, planned, all_read, time.process_time()]) / read
        # The later half, by when every worker has started.
        times = sorted(page.read_at for _, rows in documents(out) for page in rows)[read // 2 :]
        rates = 1 / spent[1], 1 / sum(spent), len(times) / (times[-1] - times[0]).total_seconds()
        row(name, *1000 * spent, *(round(sleepers.PAGE_SECONDS * rate) for rate in rates))


def _marking(step: Callable[[Run], object], marks: list[float]) -> Callable[[Run], object]:
    """The step, noting the CPU time at its start and its end."""

    def marked(run: Run) -> object:
        marks.append(time.process_time())
        result = step(run)
        marks.append(time.process_time())
        return result

    return marked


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
