"""Serve the flow on a schedule, starting whatever that needs."""

import asyncio
import contextvars
import hashlib
import os
import threading
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import psutil
from cronsim import CronSim, CronSimError
from digitize.flows.folder import digitize_folder, parameters_of
from digitize.flows.server import prefect_api
from prefect.client.orchestration import get_client
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from tzlocal import get_localzone_name

from digitize.batch.request import Request
from digitize.errors import DigitizeError

#: Seconds between looks for a run that is due, and for a run in progress to save and stop.
POLL_EVERY, STOP_LIMIT = 5.0, 1.2


def serve(request: Request, cron: str, timezone: str | None, now: bool, port: int) -> None:
    """Never returns: it ends on Ctrl-C or SIGTERM."""
    timezone = timezone or get_localzone_name() or "UTC"
    try:
        upcoming = next(CronSim(cron, datetime.now(ZoneInfo(timezone))))
        schedule = Cron(cron, timezone=timezone)
    except (ZoneInfoNotFoundError, ValueError, CronSimError, StopIteration) as error:
        raise DigitizeError(f'"{cron}" in {timezone} is not a schedule: {error}') from error
    # One deployment for each pair of folders, so that several can share a server.
    name = f"nightly-{hashlib.sha256(repr((request.scans, request.out)).encode()).hexdigest()[:8]}"
    with prefect_api(scheduling=True, port=port):
        # One run at a time; and nights missed while this was stopped are run when it starts.
        runner = Runner(
            name,
            query_seconds=POLL_EVERY,
            prefetch_seconds=POLL_EVERY,
            limit=1,
            pause_on_shutdown=False,
        )
        deployment = runner.add_flow(
            digitize_folder,
            name,
            schedule=schedule,
            parameters=parameters_of(request),
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        if now:
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(deployment)  # type: ignore[arg-type]
        print(f"Prefect's UI: {get_current_settings().ui_url}")
        print(f"Next run: {upcoming:%Y-%m-%d %H:%M} {timezone}. Stop with Ctrl-C.", flush=True)
        _run_until_stopped(runner)


def _run_until_stopped(runner: Runner) -> None:
    """The runner's own shutdown waits for a run to end, so it gets a thread that can be left."""
    thread = threading.Thread(
        target=contextvars.copy_context().run, args=(asyncio.run, runner.start()), daemon=True
    )
    thread.start()
    try:
        thread.join()
    finally:
        _end_children()
    raise DigitizeError("Prefect's runner stopped; its log above says why")


def _end_children() -> None:
    this = psutil.Process(os.getpid())
    runs, everything = this.children(), this.children(recursive=True)
    for process in runs:
        with suppress(psutil.Error):
            process.terminate()
    for process in psutil.wait_procs(everything, STOP_LIMIT)[1]:
        with suppress(psutil.Error):
            process.kill()
