"""Time whole commands with all their processes, and run the peer."""

import ctypes
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

DIGITIZE = Path(sys.executable).with_name("digitize")
PAGE_SETS = ("mar_textbook", "san_letterpress", "san_modern")
_ADOPT_ORPHANS = 36


class Cost(NamedTuple):
    cpu: float
    wall: float
    #: Peak megabytes of the command itself, and of the largest process that it started.
    memory: float
    child_memory: float
    #: CPU seconds of the command itself, without what it started.
    own_cpu: float
    output: str


def cost_of(*command: object, stdin: str = "") -> Cost:
    # Helpers that outlive the command become our children, so their time is counted too.
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1)
    standing = set(psutil.Process().children())
    before, start, peaks, own = _children_cpu(), time.perf_counter(), [0.0, 0.0], 0.0
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    ) as process:
        feed: str | None = stdin
        while True:
            try:
                output, complaints = process.communicate(feed, timeout=0.5)
                break
            except subprocess.TimeoutExpired:
                feed = None
                with suppress(psutil.Error, OSError, StopIteration):
                    watched = psutil.Process(process.pid)
                    own = sum(watched.cpu_times()[:2])
                    peaks = [_peak(watched), max([peaks[1], *map(_peak, watched.children())])]
    wall = time.perf_counter() - start
    if process.returncode:
        raise ChildProcessError(f"{command[:3]} exited with {process.returncode}: {complaints}")
    psutil.wait_procs(set(psutil.Process().children()) - standing, 2)
    return Cost(_children_cpu() - before, wall, peaks[0], peaks[1], own, output)


def tesseract(
    files: Iterable[Path], language: str = "Devanagari", mode: int = 3
) -> tuple[list[str], Cost]:
    """One text a page, from one single-threaded process for the whole batch."""
    cost = cost_of(
        "tesseract", "-", "-", "-l", language, "--psm", mode, stdin="".join(f"{f}\n" for f in files)
    )
    return cost.output.split("\f"), cost


def as_images(path: Path, scratch: Path) -> list[Path]:
    """Tesseract reads no PDFs, so it is given the pixels that we read, at no cost to it."""
    # Not before the caller has limited NumPy's threads.
    from PIL import Image

    from digitize.ingest.documents import open_document

    if path.suffix != ".pdf":
        return [path]
    images = []
    with closing(open_document(path, "pdfium")) as document:
        for number in range(len(document)):
            images.append(scratch / f"{path.stem}-{number}.tif")
            Image.fromarray(document.scan(number).pixels).save(images[-1])
    return images


def scans_in(*folders: Path) -> list[Path]:
    return [
        path for folder in folders for path in sorted(folder.iterdir()) if path.suffix != ".txt"
    ]


def truth_of(scan: Path) -> str:
    return scan.with_suffix(".gt.txt").read_text("utf-8")


def dev_pages(data: Path) -> list[Path]:
    return scans_in(*(data / "printed" / "dev" / name for name in PAGE_SETS))


def copy_distinctly(files: Sequence[Path], copies: int, folder: Path) -> Path:
    """Each copy has another number of zero bytes appended, so that no two hashes match."""
    folder.mkdir()
    for copy in range(copies):
        for number, file in enumerate(files):
            (folder / f"{copy:04}-{number:03}{file.suffix}").write_bytes(
                file.read_bytes() + bytes(copy)
            )
    return folder


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _peak(process: psutil.Process) -> float:
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
