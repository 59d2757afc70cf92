import importlib.util
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
from PIL import features

from digitize.batch.exporting import export_batch, export_batches
from digitize.batch.finishing import finish
from digitize.batch.planning import plan
from digitize.batch.reading import read_batch
from digitize.batch.request import Request
from digitize.batch.run import Run
from digitize.training.evaluation import Score

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
BIN = Path(sys.executable).parent
SYSTEM_FONTS = Path("/usr/share/fonts")

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="needs the evaluation data in ../shared"
)
needs_shaping = pytest.mark.skipif(
    not features.check("raqm"), reason="needs libfribidi0 to set Devanagari"
)
needs_torch = pytest.mark.skipif(
    not importlib.util.find_spec("torch"), reason="needs the `train` extra"
)


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"needs {name}")


def cli(*arguments, status=0, env=None, **options):
    command = [BIN / "digitize", *map(str, arguments)]
    done = subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=400,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


@contextmanager
def running(scans, out, **options):
    """A run with real workers, and without the seconds that Prefect takes to start.

    Yields the future of its summary. Leaving the block stops it.
    """
    request = Request(scans, out, **{"workers": 1} | options).checked()
    with ThreadPoolExecutor(1) as thread, Run(request) as job:
        yield thread.submit(_steps, job)


def _steps(job):
    with job.step():
        for batch in plan(job):
            read_batch(job, batch)
        for batch in export_batches(job):
            export_batch(job, batch)
        finish(job)
    return job.summary


def run(scans, out, **options):
    with running(scans, out, **options) as summary:
        return summary.result()


def run_elsewhere(scans, out, process_options=None, **options):
    """`run` in a process of its own."""
    code = (
        f"from helpers import Path, run; run(Path({str(scans)!r}), Path({str(out)!r}), **{options})"
    )
    return started("python", "-c", code, cwd=ROOT / "tests", **process_options or {})


def rows(out):
    return sorted(
        pq.read_table(out / "pages").to_pylist(), key=lambda row: (row["source"], row["page"] or 0)
    )


def results(out):
    """Everything that two runs of the same scans must agree on."""
    pages = [{k: v for k, v in row.items() if k not in ("seconds", "read_at")} for row in rows(out)]
    files = {
        p.relative_to(out): p.read_bytes()
        for tree in ("text", "words")
        for p in (out / tree).rglob("*")
        if p.is_file()
    }
    return pages, files


def cer(truth, text):
    return Score.of([(truth, text)]).cer


def save_pages(path, images):
    first, *rest = (image.copy() for image in images)  # Pillow leaves settings on what it saves.
    first.save(path, save_all=True, append_images=rest)


def eventually(condition, seconds=180, every=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every)
    return found


@contextmanager
def started(program, *arguments, env=None, **options):
    """A program in its own session, so that all it starts can be found and ended."""
    command = [BIN / program, *map(str, arguments)]
    process = subprocess.Popen(
        command, env=os.environ | (env or {}), start_new_session=True, encoding="utf-8", **options
    )
    try:
        yield process
    finally:
        for member in session_of(process):
            with suppress(psutil.Error):
                member.kill()
        process.wait()


def session_of(process):
    members = []
    for other in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                members.append(other)
    return members
