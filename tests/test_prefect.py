"""The flow, on real Prefect servers and workers."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest
from helpers import (
    BIN,
    EXAMPLES,
    ROOT,
    cli,
    eventually,
    needs_program,
    rows,
    save_pages,
    session_of,
    started,
)
from services import free_port

from digitize.batch.summary import Summary
from digitize.errors import DigitizeError


class Api:
    def __init__(self, port, login):
        self.address, self.login = f"http://127.0.0.1:{port}", login
        self.env = {"PREFECT_API_URL": f"{self.address}/api", "PREFECT_API_AUTH_STRING": login}
        self._client = httpx.Client(auth=tuple(login.split(":")), timeout=60, trust_env=False)

    def ask(self, path, **body):
        """It waits for a server that is starting, or whose database is busy."""

        def answered():
            with suppress(httpx.ConnectError):
                answer = self._client.post(f"{self.address}/api/{path}", json=body)
                return answer.status_code != 503 and answer

        answer = eventually(answered, every=1)
        assert answer.is_success, answer.text
        return answer.json()

    def of_run(self, kind, run):
        key = "flow_runs" if kind in ("flow_runs", "task_runs") else kind
        which = {"id" if key == "flow_runs" else "flow_run_id": {"any_": [run]}}
        return self.ask(f"{kind}/filter", **{key: which})

    def end_of(self, run):
        """Its final state."""

        def ended():
            state = self.of_run("flow_runs", run)[0]["state"]
            return state["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and state

        return eventually(ended, every=1)

    def task_states(self, run):
        return sorted((task["name"], task["state_type"]) for task in self.of_run("task_runs", run))


@contextmanager
def nightly(scans, out, *options, **process_options):
    port = free_port()
    arguments = "nightly", scans, out, "--port", port, "--workers", 1, *options
    with started("digitize", *arguments, stdout=subprocess.PIPE, **process_options) as process:
        line = process.stdout.readline()
        secret = Path(re.search(rf"127.0.0.1:{port} \(its password is in (.+)\)", line)[1])
        assert secret.stat().st_mode & 0o777 == 0o600
        yield process, Api(port, secret.read_text().strip())


@pytest.fixture
def mailbox():
    """An Apprise URL on loopback, and the messages that arrive there."""
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}", messages
        server.shutdown()


def test_the_main_job_from_a_wheel(installed_wheel, tmp_path):
    where = [sys.executable, "-c", "import digitize.flows as f; print(f.__file__)"]
    found = subprocess.run(
        where, env=os.environ | installed_wheel, cwd=tmp_path, capture_output=True, text=True
    )
    assert found.stdout.startswith(installed_wheel["PYTHONPATH"])
    done = cli("run", EXAMPLES, "out", env=installed_wheel, cwd=tmp_path)
    assert done.stdout.startswith("Pages: 5 read, 0 blank, 0 with no text, 0 failed")
    assert done.stderr == ""
    assert "report" in cli("report", "out", env=installed_wheel, cwd=tmp_path).stdout


@needs_program("strace")
def test_a_run_with_a_failure_exits_1_and_stays_on_loopback(scans, out, slips, tmp_path):
    slips[0][0].save(scans / "good.png")
    (scans / "bad.pdf").write_bytes(b"%PDF-1.4 junk")
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg",
        "-o",
        tmp_path / "trace",
    ]
    outside_ci = {
        name: value
        for name, value in os.environ.items()
        if name not in ("CI", "DO_NOT_TRACK", "ORT_DISABLE_TELEMETRY")
    }
    done = subprocess.run(
        [*trace, BIN / "digitize", "run", scans, out],
        capture_output=True,
        text=True,
        env=outside_ci,
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "bad.pdf: the PDF is damaged" in done.stdout
    traced = (tmp_path / "trace").read_text()
    assert set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"(.+?)"', traced)) == {"127.0.0.1"}
    assert "htons(53)" not in traced


def test_the_flow_twice_from_an_unguarded_script(scans, out, slips, tmp_path):
    slips[0][0].save(scans / "a.png")
    (script := tmp_path / "job.py").write_text(f"""
from digitize.flows import digitize_folder
for flow in (digitize_folder, digitize_folder.with_options(name="mine")):
    print(flow({str(scans)!r}, {str(out)!r}).ok)

import httpx, prefect.settings
from digitize.flows.api import prefect_api
with prefect_api():
    url = prefect.settings.get_current_settings().api.url
    for path in ("flow_runs/filter", "variables/filter"):
        assert httpx.post(url + "/" + path, trust_env=False).status_code == 401
""")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, "Traceback" in done.stderr) == ("1\n0\n", False)
    home = Path(os.environ["PREFECT_HOME"])
    assert not (home / "prefect.db").exists()
    with closing(sqlite3.connect(home / "digitize/prefect.db")) as db:
        sql = "select name, state_type from task_run where flow_run_id = ? order by start_time"
        tasks = db.execute(sql, [Summary.load(out).flow_run]).fetchall()
    assert tasks == [("plan", "COMPLETED"), ("report", "COMPLETED")]


def test_a_wrong_address_is_traced_and_nothing_is_read(out, tmp_path):
    url = f"http://127.0.0.1:{free_port()}/api"
    refusal = cli("run", EXAMPLES, out, env={"PREFECT_API_URL": url}, status=2).stderr
    assert f"{url} (from the environment variable PREFECT_API_URL) does not answer" in refusal
    (tmp_path / ".env").write_text(f"PREFECT_API_URL={url}\n")
    assert f"(from {tmp_path / '.env'})" in cli("run", EXAMPLES, out, cwd=tmp_path, status=2).stderr
    assert not out.exists()


def test_nights_with_a_bad_file(scans, out, slips, installed_wheel, mailbox, tmp_path):
    slips[0][0].save(scans / "first.png")
    (scans / "[bad](x).png").write_bytes(b"junk")
    url, messages = mailbox
    soon = datetime.now(UTC) + timedelta(hours=3)
    options = "--cron", f"0 {soon.hour} * * *", "--timezone", "UTC", "--now", "--notify", url
    with nightly(scans, out, *options, env=installed_wheel, cwd=tmp_path) as (process, api):
        printed = re.search("Next run: (.+) UTC", process.stdout.readline())[1]
        everyone = httpx.Client(base_url=api.address, trust_env=False)
        assert everyone.post("/api/flow_runs/filter").status_code == 401
        assert "<html" in everyone.get("/").text
        assert list(Path(os.environ["PREFECT_HOME"]).glob("digitize/ui/*/index.html"))

        (first,) = [run for run in api.ask("flow_runs/filter") if is_of(run, out, False)]
        assert api.end_of(first["id"])["type"] == "FAILED"
        shown = {each["type"]: each["data"] for each in api.of_run("artifacts", first["id"])}
        assert shown["progress"] == 100
        assert json.loads(shown["table"])[0]["source"] == r"\[bad\](x).png"
        logs = eventually(lambda: api.of_run("logs", first["id"]), every=1)
        assert any(log["task_run_id"] and "Failed: [bad]" in log["message"] for log in logs)
        assert "Failed, and new (1):\n  [bad](x).png" in eventually(lambda: messages)[0]["message"]

        start = f"deployments/{first['deployment_id']}/create_flow_run"
        assert api.end_of(api.ask(start)["id"])["type"] == "COMPLETED"
        assert "Failed, as known" in eventually(lambda: messages[1:])[0]["message"]
        elsewhere = api.ask(start, parameters={"out": str(tmp_path / "open")})
        assert "keeps the scans, out" in api.end_of(elsewhere["id"])["message"]
        assert not (tmp_path / "open").exists()

        coming = [run for run in api.ask("flow_runs/filter") if is_of(run, out, True)]
        assert min(run["expected_start_time"] for run in coming)[:16] == printed.replace(" ", "T")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        eventually(lambda: not session_of(process), 10)
    assert [row["status"] for row in rows(out)] == ["failed", "ok"]
    assert len(list((out / "scans").iterdir())) == 1


def is_of(run, out, scheduled):
    return run["parameters"].get("out") == str(out) and run["auto_scheduled"] == scheduled


def test_runs_that_are_cancelled_or_killed(scans, out, slips):
    save_pages(scans / "0.tif", [image for image, _ in slips] * 50)
    for copy in range(1, copies := 100):
        os.link(scans / "0.tif", scans / f"{copy}.tif")

    def under_way(earlier=None):
        def its_id():
            return (last := Summary.load(out)) and last.flow_run != earlier and last.flow_run

        run = eventually(its_id)
        reading = "read 200 pages", "RUNNING"
        eventually(lambda: reading in [(n[:14], s) for n, s in api.task_states(run)], every=1)
        return run

    def cancel(run):
        api.ask(f"flow_runs/{run}/set_state", state={"type": "CANCELLING"})
        assert api.end_of(run)["type"] == "CANCELLED"
        eventually(lambda: Summary.load(out).outcome == "interrupted")

    with nightly(scans, out, "--cron", "0 0 29 2 *", "--now") as (_, api):
        cancel(served := under_way())
        command = "digitize", "run", scans, out, "--workers", 1
        with started(*command, env=api.env) as process:
            cancel(called := under_way(served))
            assert process.wait(60) == 130
        with started(*command, env=api.env) as process:
            killed = under_way(called)
            process.kill()
            assert api.end_of(killed)["type"] == "CRASHED"
        for run in (served, called, killed):
            assert "RUNNING" not in dict(api.task_states(run)).values()
    assert 0 < len(rows(out)) < 300 * copies / 2


def test_schedules_are_read_as_prefect_reads_them():
    from digitize.flows.schedule import next_run

    assert f"{next_run('@daily', 'Asia/Kathmandu'):%H:%M %z}" == "00:00 +0545"
    for cron, timezone in [
        ("nightly", "UTC"),
        ("0 2 * * *", "Mars/Olympus"),
        ("0 0 2 * * *", "UTC"),
        ("0 0 31 2 *", "UTC"),
    ]:
        with pytest.raises(DigitizeError, match="is not a schedule"):
            next_run(cron, timezone)


def test_both_deployments_run_on_a_worker(scans, out, slips, installed_wheel, tmp_path):
    slips[0][0].save(scans / "nightly.png")
    (extra := tmp_path / "extra").mkdir()
    slips[1][0].save(extra / "on-demand.png")
    api = Api(port := free_port(), "test:secret")
    env = (
        installed_wheel
        | api.env
        | {
            "PREFECT_SERVER_API_AUTH_STRING": api.login,
            "PREFECT_HOME": str(tmp_path),
            "DO_NOT_TRACK": "1",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "DIGITIZE_SCANS": str(scans),
            "DIGITIZE_OUT": str(out),
        }
    )
    there = {"env": env, "cwd": tmp_path, "stdout": subprocess.DEVNULL}

    def prefect(*arguments):
        with started("prefect", "--no-prompt", *arguments, **there) as process:
            assert process.wait(300) == 0

    with started(
        "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui", **there
    ):
        api.ask("flows/filter")
        with started(
            "prefect", "worker", "start", "--pool", "digitize", "--type", "process", **there
        ):
            eventually(lambda: api.ask("work_pools/filter"), every=1)
            prefect("deploy", "--prefect-file", ROOT / "deployments/prefect.yaml", "--all")
            ids = {each["name"]: each["id"] for each in api.ask("deployments/filter")}
            for name, parameters in (("nightly", {}), ("on-demand", {"scans": str(extra)})):
                run = api.ask(f"deployments/{ids[name]}/create_flow_run", parameters=parameters)
                assert api.end_of(run["id"])["type"] == "COMPLETED"
    assert [(row["source"], row["text"]) for row in rows(out)] == [
        ("nightly.png", slips[0][1]),
        ("on-demand.png", slips[1][1]),
    ]
