"""How time and memory grow with the job."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pikepdf
from measure import DIGITIZE, copy_distinctly, cost_of, dev_pages, heading, row, scans_in
from PIL import Image
from specimens.layouts import specimen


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
        for n in (10, 100)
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
