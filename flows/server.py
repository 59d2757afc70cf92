"""A Prefect server on loopback, inside this process, for when the user has configured none.

Prefect's own temporary server is a second process, which loads Prefect again and outlives a
run that is killed.
"""

import contextvars
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from prefect import settings
from prefect.client.orchestration import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from digitize.errors import DigitizeError

#: Seconds to let the server record the last events, and then to stop.
SHUTDOWN_LIMIT = 5.0
RECORDING_DELAY = 0.1


@contextmanager
def prefect_api(scheduling: bool = False, port: int = 0) -> Iterator[None]:
    """Make sure that there is an API. With `scheduling`, it has the scheduler and the UI."""
    if url := settings.get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise DigitizeError(f"the Prefect API at {url} does not answer: {error}")
        yield
        return
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise DigitizeError(
            f"port {port} cannot be used ({error.strerror}): choose another --port"
        ) from error
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    here: dict[Any, object] = {
        settings.PREFECT_API_URL: f"{address}/api",
        settings.PREFECT_UI_URL: address,
        settings.PREFECT_SERVER_UI_API_URL: f"{address}/api",
        # The default lets any web page that the user opens drive the server.
        settings.PREFECT_SERVER_CORS_ALLOWED_ORIGINS: address,
        settings.PREFECT_API_BLOCKS_REGISTER_ON_START: False,
        # Automations are costly to load, and nobody can set one on a server with no UI.
        settings.PREFECT_API_SERVICES_TRIGGERS_ENABLED: scheduling,
    }
    with listener, settings.temporary_settings(here), _serving(listener, scheduling):
        yield


@contextmanager
def _serving(listener: socket.socket, scheduling: bool) -> Iterator[None]:
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not scheduling)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=1)
    )
    thread = threading.Thread(
        target=contextvars.copy_context().run, args=(server.run, [listener]), daemon=True
    )
    thread.start()
    while not server.started:
        if not thread.is_alive():
            home = settings.get_current_settings().home
            raise DigitizeError(
                f"Prefect's server could not start: is its database in {home} writable?"
            )
        time.sleep(0.02)
    try:
        yield
    except Exception:
        _stop(server, thread)
        raise
    # On Ctrl-C nothing waits: the thread is a daemon, and ends with the process.
    _stop(server, thread)


def _stop(server: uvicorn.Server, thread: threading.Thread) -> None:
    """The client sends task states and logs in the background; let them arrive first."""
    EventsWorker.drain_all(SHUTDOWN_LIMIT)
    APILogWorker.drain_all(SHUTDOWN_LIMIT)
    time.sleep(2 * RECORDING_DELAY)
    server.should_exit = True
    thread.join(SHUTDOWN_LIMIT)
