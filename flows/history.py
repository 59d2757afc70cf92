"""Keep Prefect's history true when a run's process has been killed."""

from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.sorting import TaskRunSort
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed

from digitize.batch.summary import KILLED, Summary


def close_killed_run(out: Path) -> None:
    """If the last run into `out` was killed outright, Prefect still shows it as Running."""
    last = Summary.load(out)
    if not (last and last.flow_run and last.outcome == KILLED):
        return
    flow_run, message = UUID(last.flow_run), "Its process was killed; the next run resumes."
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        state = client.read_flow_run(flow_run).state
        if state and not state.is_final():
            its_own = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run]))
            newest_first = TaskRunSort.EXPECTED_START_TIME_DESC  # An answer holds only 200.
            for task_run in client.read_task_runs(flow_run_filter=its_own, sort=newest_first):
                if task_run.state and not task_run.state.is_final():
                    client.set_task_run_state(task_run.id, Crashed(message=message), force=True)
            client.set_flow_run_state(flow_run, Crashed(message=message), force=True)
