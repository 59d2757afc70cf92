"""Real processes that hang, crash, are killed, or run out of disk."""

import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
from helpers import (
    cli,
    eventually,
    results,
    rows,
    run,
    run_elsewhere,
    running,
    save_pages,
    session_of,
    started,
)
from PIL import Image
from services import free_port

from digitize.batch import executors
from digitize.batch.summary import Summary
from digitize.batch.workers import Workers
from digitize.errors import DigitizeError, UnreadableError
from digitize.store.writing import writing

#: Set DIGITIZE_KILLS=50 for the full trial.
KILLS = int(os.environ.get("DIGITIZE_KILLS", "2"))
PAGES, SLOW_PAGE = 24, 9


@pytest.fixture(scope="module")
def book(tmp_path_factory, notice, slips):
    """A folder that takes a few seconds to read, and the results of a clean run."""
    folder = tmp_path_factory.mktemp("book")
    (folder / "scans").mkdir()
    pages = [notice.crop((0, n, 1240, 500)) for n in range(PAGES - len(slips))]
    pages[SLOW_PAGE - 1] = Image.fromarray(np.tile(pages[0], (8, 3)))
    save_pages(folder / "scans/book.tif", pages)
    for n, (image, _) in enumerate(slips):
        image.save(folder / f"scans/slip{n}.png")
    assert run(folder / "scans", folder / "out").ok == PAGES
    return folder / "scans", results(folder / "out")


def pages_written(out):
    return len(list(out.glob("text/*/*.txt")))


def the_worker():
    (worker,) = [p for p in psutil.Process().children() if "popen_loky" in " ".join(p.cmdline())]
    return worker


@pytest.mark.parametrize(
    ("harm", "cause"),
    [(signal.SIGKILL, "memory"), (signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "time limit")],
)
def test_a_worker_that_dies_or_hangs_costs_one_page(book, out, harm, cause):
    scans, clean = book
    with running(scans, out, time_limit=6) as summary:
        eventually(lambda: (out / f"text/book.tif/{SLOW_PAGE - 1:04}.txt").exists())
        time.sleep(0.05)
        the_worker().send_signal(harm)
        (failure,) = summary.result().failures
    assert cause in failure.error
    assert [row["status"] for row in rows(out)].count("ok") == PAGES - 1
    assert (run(scans, out).ok, results(out)) == (1, clean)


def test_a_worker_that_dies_while_idle_is_replaced():
    with closing(Workers()) as workers:
        first = workers.call(60, os.getpid)
        os.kill(first, signal.SIGKILL)
        os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
        assert workers.call(60, os.getpid) != first


def test_a_worker_that_has_grown_is_replaced(monkeypatch):
    monkeypatch.setattr("digitize.batch.workers.WEIGH_EVERY", 0)
    monkeypatch.setattr("digitize.batch.workers.MOST_GROWTH", 50 * 2**20)
    with closing(Workers()) as workers:
        first = workers.call(60, os.getpid)
        assert workers.call(60, os.getpid) == first
        workers.call(60, exec, "import os; os.hoard = b'x' * 80 * 2**20", {})
        assert workers.call(60, os.getpid) != first


def test_a_program_that_leaves_its_workers_open_still_ends():
    code = "import os; from digitize.batch.workers import *; (w := Workers()).call(60, os.getpid)"
    with started("python", "-c", code) as process:
        assert process.wait(120) == 0
        eventually(lambda: not session_of(process), 10)


def test_a_job_that_hangs_does_not_keep_a_few_others_waiting(monkeypatch):
    monkeypatch.setattr(executors, "default_workers", lambda: 2)
    with closing(executors.LocalExecutor(None)) as executor:
        assert next(executor.each(time.sleep, [(600,), (0,)], 600))[0] == (0,)


def test_a_program_that_a_page_started_ends_with_it(tmp_path):
    note = tmp_path / "pid"
    code = f"import os, time; open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    with closing(Workers()) as workers:
        workers.call(60, os.spawnv, os.P_NOWAIT, sys.executable, [sys.executable, "-c", code])
        program = psutil.Process(int(eventually(lambda: note.exists() and note.read_text())))
        with pytest.raises(UnreadableError, match="time limit"):
            workers.call(0.1, time.sleep, 600)
        eventually(lambda: not program.is_running() or program.status() == psutil.STATUS_ZOMBIE, 10)


def test_a_lone_page_that_runs_out_of_time_fails_by_its_number(scans, out, notice):
    notice.save(scans / "notice.tif")
    (failure,) = run(scans, out, time_limit=0.005).failures
    assert (failure.page, "time limit" in failure.error) == (1, True)
    assert run(scans, out, time_limit=float("inf")).ok == 1


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_run_tears_nothing_and_resumes(book, out, seed):
    scans, clean = book
    rng = random.Random(seed)
    wanted = rng.randrange(PAGES)
    with run_elsewhere(scans, out, workers=2) as process:
        eventually(lambda: (out / "state").exists() and pages_written(out) >= wanted)
        time.sleep(rng.random() * 0.1)
        os.killpg(process.pid, signal.SIGKILL) if seed % 2 else process.kill()
        eventually(lambda: not session_of(process), 10)
    for path in out.glob("[pw]*/*/*.parquet"):
        assert pq.read_table(path).num_rows
    for path in out.glob("text/*/*.txt"):
        assert path.read_bytes() == clean[1][path.relative_to(out)]
    assert not run(scans, out).failures
    assert results(out) == clean
    assert not (out / "replaced").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_pages_and_leaves_no_process(book, scans, out, stop):
    for copy in range(copies := 30):
        os.link(book[0] / "book.tif", scans / f"{copy}.tif")
    with started("digitize", "run", scans, out, "--workers", 1, stderr=subprocess.PIPE) as process:
        eventually(lambda: pages_written(out) > 3)
        os.killpg(process.pid, stop)  # As a terminal and systemd do.
        assert process.wait(60) == 130
        eventually(lambda: not session_of(process), 10)
        assert process.stderr.read().strip() == ""
    assert 3 <= len(rows(out)) < copies * PAGES / 2
    last = Summary.load(out)
    assert (last.outcome, last.failures, flow_state(last.flow_run)) == (
        "interrupted",
        [],
        "CRASHED",
    )


def test_an_interrupt_while_prefect_loads_is_not_lost(book, out):
    with started("digitize", "run", book[0], out, stderr=subprocess.PIPE) as process:
        maps = psutil.Process(process.pid).memory_maps
        eventually(lambda: any("pydantic_core" in mapped.path for mapped in maps()))
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "")
    assert not out.exists()


def flow_state(flow_run):
    path = Path(os.environ["PREFECT_HOME"], "digitize/prefect.db")
    with closing(sqlite3.connect(path)) as db:
        return db.execute("select state_type from flow_run where id = ?", [flow_run]).fetchone()[0]


def test_a_second_run_is_refused_by_name(book, out):
    with running(book[0], out):
        refusal = cli("run", book[0], out, status=2).stderr
    assert f"{out} (process {os.getpid()}" in refusal


def test_a_full_disk_stops_the_run_with_the_cause(book, out):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    process_options = {"preexec_fn": limit_files, "stderr": subprocess.PIPE}
    with run_elsewhere(book[0], out, process_options, keep_scans=True) as process:
        assert f"cannot write to {out}: File too large" in process.stderr.read()
    (out / "scans/.cut-off.tmp").touch()  # As a worker that was stopped in a copy leaves.
    with writing(out):
        assert not list(out.rglob("*.tmp"))


def test_a_cluster_with_no_workers_ends_the_run(book, out):
    from distributed import LocalCluster

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(DigitizeError, match="no workers"),
    ):
        run(book[0], out, dask=cluster.scheduler_address, time_limit=1)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_results(book, out, tmp_path):
    scans, clean = book
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with (
        started("dask", "scheduler", "--port", port, *local, **quiet),
        started("dask", "worker", address, "--nthreads", 1, *local, **quiet) as doomed,
        started("dask", "worker", address, "--nthreads", 1, *local, **quiet),
    ):
        from distributed import Client

        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, 90)
        with running(scans, out, dask=address) as summary:
            eventually(lambda: pages_written(out) > 10)
            os.killpg(doomed.pid, signal.SIGKILL)
            summary.result()
    pages, files = results(out)
    assert (pages, {path: data for path, data in files.items() if path.suffix != ".tmp"}) == clean
