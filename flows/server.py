"""A Prefect server on loopback, inside this process, for when the user has configured none.

Prefect's own temporary server is a second process, which loads Prefect again, has no login, and
outlives a run that is killed.
"""

import contextvars
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import prefect
import uvicorn
from digitize.flows.home import home, secret_file
from filelock import FileLock
from prefect import settings
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler

from digitize.batch.process import loading_libraries
from digitize.errors import DigitizeError
from digitize.store.secret import kept_secret

#: Seconds for the client to send its last events.
SENDING_LIMIT = 5.0
#: Seconds for the server to record them.
RECORDING_DELAY = 0.2
DATABASE = "prefect.db"


@contextmanager
def embedded_server(ui_port: int | None) -> Iterator[None]:
    """Point Prefect's client at it. It serves until this process ends."""
    with settings.temporary_settings(_started(home(), ui_port)):
        try:
            yield
        finally:  # The client sends task states and logs in the background.
            EventsWorker.drain_all(SENDING_LIMIT)
            APILogHandler().flush()
            time.sleep(RECORDING_DELAY)


@cache
def _started(folder: Path, ui_port: int | None) -> dict[Any, object]:
    """The settings that reach it."""
    try:
        listener = socket.create_server(("127.0.0.1", ui_port or 0))
    except OSError as error:
        raise DigitizeError(
            f"port {ui_port} cannot be used ({error.strerror}): choose another --port"
        ) from error
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # Two first runs must not make two secrets, or migrate one database at once.
        with FileLock(folder / "starting.lock"), loading_libraries():
            chosen = settings.get_current_settings().server.api.auth_string
            login = chosen.get_secret_value() if chosen else kept_secret(secret_file(), "digitize:")
            own = _server_settings(folder, address, login, ui_port is not None)
            with _migration(folder) as migration, settings.temporary_settings(own | migration):
                _serve(listener, ui_port is not None)
    except OSError as error:
        raise DigitizeError(
            f"Prefect's history cannot be kept in {folder} ({error.strerror or error}): "
            "set PREFECT_HOME to another folder"
        ) from error
    return {
        settings.PREFECT_API_URL: f"{address}/api",
        settings.PREFECT_UI_URL: address,
        settings.PREFECT_API_AUTH_STRING: login,
        settings.PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False,
    }


def _server_settings(folder: Path, address: str, login: str, has_ui: bool) -> dict[Any, object]:
    return {
        settings.PREFECT_API_URL: f"{address}/api",
        settings.PREFECT_API_AUTH_STRING: login,
        settings.PREFECT_SERVER_API_AUTH_STRING: login,
        settings.PREFECT_API_DATABASE_CONNECTION_URL: f"sqlite+aiosqlite:///{folder / DATABASE}",
        settings.PREFECT_SERVER_UI_API_URL: f"{address}/api",
        # By default the UI is unpacked inside Prefect's own package, which may be read-only.
        settings.PREFECT_UI_STATIC_DIRECTORY: str(folder / "ui"),
        # The default lets any web page that the user opens talk to the server.
        settings.PREFECT_SERVER_CORS_ALLOWED_ORIGINS: address,
        settings.PREFECT_API_BLOCKS_REGISTER_ON_START: False,
        settings.PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION: False,
        # Automations and the feed of events are costly, and only a UI shows them.
        settings.PREFECT_API_SERVICES_TRIGGERS_ENABLED: has_ui,
        settings.PREFECT_API_SERVICES_EVENT_PERSISTER_ENABLED: has_ui,
    }


@contextmanager
def _migration(folder: Path) -> Iterator[dict[Any, object]]:
    """Learning from Prefect that its database is up to date would take a tenth of a start."""
    note, version = folder / "version", None
    with suppress(FileNotFoundError):
        version = note.read_text() if (folder / DATABASE).stat().st_size else None
    if version is None:  # The making of this database was cut off, if there is one.
        for path in (note, *folder.glob(f"{DATABASE}*")):
            path.unlink(missing_ok=True)
    yield {settings.PREFECT_API_DATABASE_MIGRATE_ON_START: version != prefect.__version__}
    if version != prefect.__version__:
        note.write_text(prefect.__version__)


def _serve(listener: socket.socket, has_ui: bool) -> None:
    from prefect.server import api

    app = api.server.create_app(ephemeral=not has_ui)
    if not has_ui:
        # To match a request, FastAPI would build a copy of each route that it passes on the way.
        used = (
            api.flows,
            api.flow_runs,
            api.task_runs,
            api.logs,
            api.artifacts,
            api.events,
            api.admin,
            api.csrf_token,
        )
        routes = app.api_app.router.routes  # type: ignore[attr-defined]
        routes[:0] = [route for module in used for route in module.router.routes]
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="critical"))
    thread = threading.Thread(
        target=contextvars.copy_context().run, args=(server.run, [listener]), daemon=True
    )
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise OSError(f"the server did not start: {DATABASE} may be damaged")
        time.sleep(0.02)
