"""`digitize proof`: the desk's addresses."""

import asyncio
import getpass
import json
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from digitize.errors import DigitizeError, UnreadableError
from digitize.page import Box
from digitize.proofread import STATIC
from digitize.proofread.access import Door, Guard, open_door
from digitize.proofread.desk import Desk, NotHereError
from digitize.proofread.pictures import FOR_DESK, page_picture, word_picture
from digitize.proofread.views import document_list, work_list
from digitize.store.edits import BadEditError, explained
from digitize.store.folder import require_results
from digitize.store.tables import PageRow

#: Bytes in a request. The longest line, with a box for each word, takes a tenth of this.
LARGEST_REQUEST = 2**20
#: Seconds between looks at whether a browser still waits for a worker's answer.
STILL_WANTED = 0.1
#: Seconds that open requests get to finish when the desk is stopped.
LAST_CALL = 3
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_NEVER_KEEP = {"Cache-Control": "no-store"}
#: A picture's address has its scan's hash.
_KEEP = {"Cache-Control": "private, max-age=3600"}


def serve(out: Path, host: str, port: int | None, announce: Callable[[Door], object]) -> None:
    require_results(out)
    door = open_door(out, host, port)
    with door.listener, closing(Desk(out)) as desk:
        desk.drawing.submit(os.getpid)  # Start its worker before the first page is wanted.
        config = uvicorn.Config(
            Guard(Api(desk, door).app, door.secret),
            log_level="warning",
            access_log=False,  # It would hold the secret.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=LAST_CALL,
        )
        announce(door)
        uvicorn.Server(config).run([door.listener])


class Api:
    def __init__(self, desk: Desk, door: Door) -> None:
        self._desk, self._door = desk, door
        self._files = {path.name: path for path in STATIC.iterdir()}
        self._files |= {"": STATIC / "index.html", "backend.js": STATIC / "served.js"}
        routes = [
            Route("/hello", self.hello),
            Route("/work", lambda _: _json(work_list(desk.out))),
            Route("/documents", lambda _: _json(document_list(desk.out))),
            Route("/search", self.search),
            Route("/page", self.page),
            Route("/picture", self.picture),
            Route("/choices", self.choices),
            Route("/instances", self.instances, methods=["POST"]),
            Route("/edits", self.edits, methods=["POST"]),
            Route("/{name:path}", self.file),
        ]
        # A browser sends an edit again after a 503, and otherwise asks its user what to do.
        statuses = {NotHereError: 404, UnreadableError: 422, DigitizeError: 400, OSError: 503}
        self.app = Starlette(
            routes=[Mount(f"/{door.secret}", routes=routes)],
            exception_handlers={kind: _refusing(status) for kind, status in statuses.items()},
        )

    def file(self, request: Request) -> Response:
        if not (path := self._files.get(request.path_params["name"])):
            raise NotHereError("the desk has no such file")
        return FileResponse(path, 200, {"Cache-Control": "no-cache"}, _TYPES[path.suffix])

    def hello(self, request: Request) -> Response:
        """Until they give a name, people are known by their login or their machine."""
        who = request.client.host if request.client else ""
        with suppress(ValueError, KeyError, OSError):
            who = getpass.getuser() if ip_address(who).is_loopback else who
        return _json({"desk": self._door.desk, "who": who})

    def search(self, request: Request) -> Response:
        query = request.query_params
        return _json(self._desk.search(query.get("word", ""), bool(query.get("fuzzy"))))

    def page(self, request: Request) -> Response:
        view = self._desk.page(*_named(request), request.query_params.get("known", ""))
        return _json(view) if view else Response(status_code=204, headers=_NEVER_KEEP)

    async def picture(self, request: Request) -> Response:
        desk, row = self._desk, await self._row(request)
        if "box" in request.query_params:
            with explained("that is not a box"):
                box = Box(*map(int, request.query_params["box"].split(",")))
            job = desk.drawing.submit(word_picture, desk.out, row, box)
        else:
            job = desk.drawing.submit(page_picture, desk.out, row, FOR_DESK)
        jpeg = await _while_wanted(request, job)
        return Response(jpeg, 200, _KEEP if jpeg else _NEVER_KEEP, "image/jpeg")

    async def choices(self, request: Request) -> Response:
        job = self._desk.reading.submit(_other_readings, self._desk.out, await self._row(request))
        return _json(await _while_wanted(request, job))

    async def instances(self, request: Request) -> Response:
        body = await _body(request)
        with explained("that is not a search for instances"):
            asked = list(map(str, body["sources"])), str(body["word"]), bool(body["inside"])
        return _json(await run_in_threadpool(self._desk.instances, *asked))

    async def edits(self, request: Request) -> Response:
        return _json(await run_in_threadpool(self._desk.store, await _body(request)))

    async def _row(self, request: Request) -> PageRow:
        sha256 = request.query_params.get("sha256")
        return await run_in_threadpool(self._desk.row, *_named(request), sha256)


def _other_readings(out: Path, row: PageRow) -> Any:
    from digitize.proofread.choices import other_readings  # Only a worker needs the recognizer.

    return other_readings(out, row)


def _named(request: Request) -> tuple[str, int]:
    with explained("that is not a page"):
        return request.query_params["source"], int(request.query_params["page"])


async def _body(request: Request) -> Any:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_REQUEST:
            raise BadEditError(f"a request may have {LARGEST_REQUEST} bytes at most")
    with explained("that is not JSON"):
        parsed = json.loads(body)
        json.dumps(parsed, ensure_ascii=False).encode()  # Half a surrogate pair fails here.
    return parsed


async def _while_wanted(request: Request, job: Future[Any]) -> Any:
    """Someone who leafs through a book must not queue work for every page that they pass."""
    answer = asyncio.wrap_future(job)
    while not (await asyncio.wait([answer], timeout=STILL_WANTED))[0]:
        if await request.is_disconnected():
            answer.cancel()
            return None
    return answer.result()


def _json(data: object) -> Response:
    return JSONResponse(data, headers=_NEVER_KEEP)


def _refusing(status: int) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def refuse(_: Request, error: Exception) -> Response:
        return PlainTextResponse(str(error).encode(errors="replace"), status, _NEVER_KEEP)

    return refuse
