"""Make sure that a Prefect API answers: the one that the user configured, or else our own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from digitize.flows.server import embedded_server
from prefect import Flow, get_client
from prefect.context import FlowRunContext, get_settings_context
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings, temporary_settings

from digitize.errors import DigitizeError

#: Where Prefect looks for settings after the environment and before the profile, in its order.
_SETTINGS_FILES = (".env", "prefect.toml", "pyproject.toml")


class FlowWithApi(Flow[..., Any]):
    """With no API configured, a plain flow starts a server that has no login, in `~/.prefect`."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if FlowRunContext.get():  # It is part of the user's own flow, which has an API.
            return super().__call__(*arguments, **options)
        with prefect_api():
            return super().__call__(*arguments, **options)

    def with_options(self, **options: Any) -> Flow[..., Any]:
        copy = super().with_options(**options)  # Which is always a plain flow.
        copy.__class__ = type(self)
        return copy


@contextmanager
def prefect_api(ui_port: int | None = None) -> Iterator[None]:
    """With a port, our own server also has the scheduler and the UI."""
    if url := get_current_settings().api.url:
        _check(url)
        yield
    else:
        with embedded_server(ui_port):
            yield


def _check(url: str) -> None:
    try:
        with (
            temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
            get_client(sync_client=True) as api,
        ):
            api.hello()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, RuntimeError) as error:
        if not isinstance(error, httpx.HTTPStatusError):
            problem = f"does not answer: {error}"
        elif error.response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            problem = "refuses the login: set PREFECT_API_AUTH_STRING or PREFECT_API_KEY"
        else:
            problem = f"answers {error.response.status_code}: the address usually ends in /api"
        raise DigitizeError(f"the Prefect API at {url} (from {_origin(url)}) {problem}") from error


def _origin(url: str) -> str:
    """Prefect does not record where a setting came from."""
    if "PREFECT_API_URL" in map(str.upper, os.environ):
        return "the environment variable PREFECT_API_URL"
    for path in map(Path, _SETTINGS_FILES):
        with suppress(OSError):
            if url.encode() in path.read_bytes():
                return str(path.absolute())
    profile = get_settings_context().profile.name
    return f'PREFECT_API_URL of the profile "{profile}" in {get_current_settings().profiles_path}'
