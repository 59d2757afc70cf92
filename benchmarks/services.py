"""Standing services on loopback. Each comes with a count of the CPU seconds that it has used."""

import os
import secrets
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil
from measure import DIGITIZE, cost_of

Spent = Callable[[], float]
DASK, PREFECT = DIGITIZE.with_name("dask"), DIGITIZE.with_name("prefect")
DEPLOYMENTS = Path(__file__).parents[1] / "deployments" / "prefect.yaml"


@contextmanager
def dask_cluster(scratch: Path) -> Iterator[tuple[str, Spent]]:
    from distributed import Client

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with _services(scratch) as (start, spent):
        start(DASK, "scheduler", "--port", port, *local)
        start(DASK, "worker", address, "--nthreads", os.cpu_count(), *local)
        with Client(address, timeout=60) as client:
            client.wait_for_workers(1, 60)
        yield address, spent


@contextmanager
def work_pool(scratch: Path) -> Iterator[tuple[Callable[[Path, Path], float], Spent]]:
    """Yields what runs the on-demand deployment to its end, and gives the CPU time of asking."""
    port = free_port()
    settings = {
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_API_AUTH_STRING": (login := f"benchmark:{secrets.token_hex()}"),
        "PREFECT_SERVER_API_AUTH_STRING": login,
        "DO_NOT_TRACK": "1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DIGITIZE_SCANS": str(scratch),
        "DIGITIZE_OUT": str(scratch),
    }

    def trigger(scans: Path, out: Path) -> float:
        parameters = ("-p", f"scans={scans}", "-p", f"out={out}")
        return cost_of(
            PREFECT, "deployment", "run", "digitize/on-demand", *parameters, "--watch"
        ).cpu

    with mock.patch.dict(os.environ, settings), _services(scratch) as (start, spent):
        start(PREFECT, "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui")
        _wait_for(PREFECT, "work-pool", "ls")
        start(PREFECT, "--no-prompt", "worker", "start", "--pool", "digitize", "--type", "process")
        _wait_for(PREFECT, "work-pool", "inspect", "digitize")
        cost_of(PREFECT, "--no-prompt", "deploy", "--prefect-file", DEPLOYMENTS, "-n", "on-demand")
        yield trigger, spent


@contextmanager
def _services(scratch: Path) -> Iterator[tuple[Callable[..., None], Spent]]:
    roots: list[psutil.Popen] = []

    def everything() -> list[psutil.Process]:
        return [process for root in roots for process in (root, *root.children(recursive=True))]

    def start(*command: object) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        roots.append(psutil.Popen(list(map(str, command)), cwd=scratch, **quiet))

    try:
        yield start, lambda: sum(sum(process.cpu_times()[:4]) for process in everything())
    finally:
        for process in (processes := everything()):
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(processes, 5)


def _wait_for(*command: object) -> None:
    for _ in range(60):
        time.sleep(1)
        with suppress(ChildProcessError):
            cost_of(*command)
            return
    raise TimeoutError(command)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
