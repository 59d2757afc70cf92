"""Serve the flow on a schedule, starting whatever that needs."""

import asyncio
import contextvars
import hashlib
import multiprocessing
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
from digitize.flows.api import prefect_api
from digitize.flows.folder import digitize_folder, parameters_of
from digitize.flows.history import close_killed_run
from digitize.flows.home import secret_file
from digitize.flows.served import notify_at, serve_only
from prefect import get_client
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.server.schemas.schedules import CronSchedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError
from tzlocal import get_localzone_name

from digitize.batch.request import Request
from digitize.errors import DigitizeError

#: Seconds between looks for a run that is due, and for one that was killed.
POLL_EVERY = 5.0
#: Seconds for a run in progress to save and stop.
STOP_LIMIT = 5.0


def serve(
    request: Request, cron: str, timezone: str | None, now: bool, port: int, notify: str | None
) -> None:
    """Never returns: it ends on Ctrl-C or SIGTERM."""
    timezone = timezone or get_localzone_name() or "UTC"
    upcoming = next_run(cron, timezone)
    # One deployment for each pair of folders, so that several can share a server.
    name = f"nightly-{hashlib.sha256(repr((request.scans, request.out)).encode()).hexdigest()[:8]}"
    configured = get_current_settings()
    serve_only(request)
    if notify:
        notify_at(notify)
    with prefect_api(ui_port=port):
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
            schedule=Cron(cron, timezone=timezone),
            parameters=parameters_of(request),
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        if now:
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(deployment)  # type: ignore[arg-type]
        has_our_login = not (configured.api.url or configured.server.api.auth_string)
        login = f" (its password is in {secret_file()})" * has_our_login
        print(f"Prefect's UI: {get_current_settings().ui_url}{login}")
        time = f"{upcoming:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
        print(f"Next run: {time} {timezone}. Stop with Ctrl-C.", flush=True)
        _run_until_stopped(runner, request.out)


def next_run(cron: str, timezone: str) -> datetime:
    """By the code that Prefect's scheduler uses."""
    problem = f'"{cron}" in {timezone} is not a schedule'
    try:
        dates = asyncio.run(
            CronSchedule(cron=cron, timezone=timezone).get_dates(2, datetime.now(UTC))
        )
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise DigitizeError(f"{problem}: {cause}") from error
    if not dates:
        raise DigitizeError(f"{problem}: it never comes")
    if len(dates) == 2 and dates[1] - dates[0] == timedelta(seconds=1):
        raise DigitizeError(
            f"{problem}: it would run every second, as a sixth field is the seconds"
        )
    return dates[0]


def _run_until_stopped(runner: Runner, out: Path) -> None:
    """The runner's own shutdown waits for a run to end, so it gets a thread that can be left."""
    thread = threading.Thread(
        target=contextvars.copy_context().run, args=(asyncio.run, runner.start()), daemon=True
    )
    thread.start()
    try:
        while thread.is_alive():
            with suppress(httpx.HTTPError, OSError):  # The server or the disk may be away for now.
                close_killed_run(out)
            thread.join(POLL_EVERY)
    finally:
        _end_runs()
    raise DigitizeError("Prefect's runner stopped; its log above says why")


def _end_runs() -> None:
    """A run that is killed takes its workers with it."""
    for run in multiprocessing.active_children():
        run.terminate()
        run.join(STOP_LIMIT)
        run.kill()
