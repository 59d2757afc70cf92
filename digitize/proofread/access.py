"""Who may use the desk: whoever has the secret in its address, and only from its own pages."""

import json
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from digitize.atomic import write_bytes
from digitize.errors import DigitizeError
from digitize.store.folder import STATE
from digitize.store.secret import kept_secret

_SAFETY = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Door(NamedTuple):
    """They outlast a restart, so that open browsers can deliver the edits that they hold."""

    listener: socket.socket
    secret: str
    #: Tells this folder's edits from another's in a browser's storage.
    desk: str

    @property
    def address(self) -> str:
        host, port = self.listener.getsockname()[:2]
        host = socket.gethostname() if host in ("0.0.0.0", "::") else host
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/{self.secret}/"


def open_door(out: Path, host: str, port: int | None) -> Door:
    """With no port, the last one that was used, or else any that is free."""
    memo, last = out / STATE / "desk.json", {"desk": secrets.token_hex(8), "port": 0}
    with suppress(OSError, ValueError, TypeError):
        last |= json.loads(memo.read_bytes())
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in (last["port"], 0) if port is None else (port,):
        try:
            listener = socket.create_server((host, candidate), family=family)
        except (OSError, TypeError, OverflowError) as error:
            cause = getattr(error, "strerror", error)
        else:
            write_bytes(memo, json.dumps(last | {"port": listener.getsockname()[1]}).encode())
            return Door(listener, kept_secret(out / STATE / "desk-secret"), str(last["desk"]))
    raise DigitizeError(f"cannot listen on {host}{f', port {port}' * bool(port)}: {cause}")


class Guard:
    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._secret = app, secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_safely)

    def _refusal(self, scope: Scope) -> str | None:
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(errors="replace"), self._secret):
            return "use the address that `digitize proof` printed"
        headers = Headers(scope=scope)
        is_own = headers.get("origin", "").partition("://")[2] == headers.get("host")
        site = headers.get("sec-fetch-site", "none")
        # A link to the desk may be followed from anywhere, such as a mail.
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if ("origin" in headers and not is_own) or not (is_link or site in ("same-origin", "none")):
            return "the desk answers only its own pages"
        return None
