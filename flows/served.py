"""What `nightly` tells the runs that it starts.

It goes through the environment: parameters are kept in Prefect's history, and whoever starts a run
can choose them.
"""

import json
import os
from pathlib import Path
from typing import Any

from prefect import Flow, State
from prefect.client.schemas.objects import FlowRun
from prefect.logging.loggers import flow_run_logger

from digitize.batch.request import Request
from digitize.batch.summary import Summary
from digitize.errors import DigitizeError
from digitize.ingest.names import file_name

_PLACES = "DIGITIZE_SERVED"
NOTIFY = "DIGITIZE_NOTIFY"


def serve_only(request: Request) -> None:
    os.environ[_PLACES] = _places(request)


def refuse_other_folders(request: Request) -> None:
    if (served := os.environ.get(_PLACES)) and served != _places(request):
        raise DigitizeError(
            "this deployment keeps the scans, out, recognizer and dask that it was started with"
        )


def _places(request: Request) -> str:
    return json.dumps([request.scans, request.out, request.recognizer, request.dask], default=str)


def notify_at(url: str) -> None:
    from apprise import Apprise

    if not Apprise().add(url):  # It is not quoted, since it may hold a password.
        raise DigitizeError("--notify needs an Apprise URL, such as mailto://... or json://HOST")
    os.environ[NOTIFY] = url


def notify(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Send the summary of a run that has ended, or why it could not start."""
    if not (url := os.environ.get(NOTIFY)):
        return
    from apprise import Apprise, NotifyFormat, NotifyType

    summary = Summary.load(Path(file_name(str(flow_run.parameters["out"]))).expanduser())
    is_its_own = summary and summary.flow_run == str(flow_run.id)
    sent = Apprise(url).notify(
        "\n".join(summary.lines()) if summary and is_its_own else state.message or "",
        f"digitize {flow_run.parameters['scans']}: {state.name}",
        NotifyType.SUCCESS if state.is_completed() else NotifyType.FAILURE,
        NotifyFormat.TEXT,
    )
    if not sent:
        flow_run_logger(flow_run, flow).error("The summary could not be sent to --notify's address")
