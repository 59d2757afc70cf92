"""The flow, on real Prefect servers and workers."""

import json
import os
import re
import signal
import subprocess
import sys
from urllib.error import URLError
from urllib.request import Request, urlopen

from helpers import (
    BIN,
    EXAMPLES,
    ROOT,
    cli,
    eventually,
    needs_program,
    rows,
    session_of,
    started,
)
from services import free_port


def ask(port, path, **body):
    request = Request(
        f"http://127.0.0.1:{port}/api/{path}",
        json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    try:
        with urlopen(request, timeout=30) as answer:
            return json.load(answer)
    except (URLError, ConnectionError):
        return None


def ended_runs(port):
    return [
        r
        for r in ask(port, "flow_runs/filter") or []
        if r["state_type"] in ("COMPLETED", "FAILED", "CRASHED")
    ]


def test_the_main_job_from_a_wheel(installed_wheel, tmp_path):
    where = [sys.executable, "-c", "import digitize.flows as f; print(f.__file__)"]
    found = subprocess.run(
        where, env=os.environ | installed_wheel, cwd=tmp_path, capture_output=True, text=True
    )
    assert found.stdout.startswith(installed_wheel["PYTHONPATH"])
    done = cli("run", EXAMPLES, "out", env=installed_wheel, cwd=tmp_path)
    assert done.stdout.startswith("Pages: 4 read, 0 blank, 0 with no text, 0 failed")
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


def test_the_flow_from_an_unguarded_script(scans, out, slips, tmp_path):
    slips[0][0].save(scans / "a.png")
    (script := tmp_path / "job.py").write_text(
        "from digitize.flows import digitize_folder\n"
        f"print(digitize_folder({str(scans)!r}, {str(out)!r}).ok)"
    )
    assert (
        subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
        == "1\n"
    )


def test_nightly_fires_on_schedule_and_stops_what_it_started(
    scans, out, slips, installed_wheel, tmp_path
):
    slips[0][0].save(scans / "first.png")
    (scans / "[bad](x).png").write_bytes(b"junk")
    port = free_port()
    options = (
        "--cron",
        "* * * * *",
        "--timezone",
        "Asia/Kathmandu",
        "--port",
        port,
        "--now",
        "--workers",
        1,
    )
    with started(
        "digitize",
        "nightly",
        scans,
        out,
        *options,
        env=installed_wheel,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
    ) as process:
        assert f"http://127.0.0.1:{port}" in process.stdout.readline()
        assert "Asia/Kathmandu" in process.stdout.readline()
        served = eventually(
            lambda: (
                (ended := [r for r in ended_runs(port) if r["deployment_id"]])
                and any(r["auto_scheduled"] for r in ended)
                and ended
            )
        )
        assert any(not run["auto_scheduled"] for run in served)
        assert {run["state_type"] for run in served} == {"FAILED"}
        artifacts = ask(
            port, "artifacts/filter", artifacts={"flow_run_id": {"any_": [served[0]["id"]]}}
        )
        shown = {artifact["type"]: artifact["data"] for artifact in artifacts}
        assert shown["progress"] == 100
        assert json.loads(shown["table"])[0]["source"] == r"\[bad\](x).png"
        with urlopen(f"http://127.0.0.1:{port}") as page:
            assert b"<html" in page.read()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        eventually(lambda: not session_of(process), 10)
    assert [row["status"] for row in rows(out)] == ["failed", "ok"]
    assert len(list((out / "scans").iterdir())) == 1


def test_a_bad_schedule_is_refused(scans, out):
    for options in (("--cron", "nightly"), ("--timezone", "Mars/Olympus")):
        assert "is not a schedule" in cli("nightly", scans, out, *options, status=2).stderr


def test_both_deployments_run_on_a_worker(scans, out, slips, installed_wheel, tmp_path):
    slips[0][0].save(scans / "nightly.png")
    (extra := tmp_path / "extra").mkdir()
    slips[1][0].save(extra / "on-demand.png")
    port = free_port()
    env = installed_wheel | {
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "DO_NOT_TRACK": "1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "DIGITIZE_SCANS": str(scans),
        "DIGITIZE_OUT": str(out),
    }
    there = {"env": env, "cwd": tmp_path, "stdout": subprocess.DEVNULL}

    def prefect(*arguments):
        with started("prefect", "--no-prompt", *arguments, **there) as process:
            assert process.wait(300) == 0

    with started(
        "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui", **there
    ):
        eventually(lambda: ask(port, "flows/filter") is not None)
        with started(
            "prefect", "worker", "start", "--pool", "digitize", "--type", "process", **there
        ):
            eventually(lambda: ask(port, "work_pools/filter"))
            prefect("deploy", "--prefect-file", ROOT / "deployments/prefect.yaml", "--all")
            prefect("deployment", "run", "digitize/nightly", "--watch", "--watch-interval", 1)
            prefect(
                "deployment",
                "run",
                "digitize/on-demand",
                "-p",
                f"scans={extra}",
                "--watch",
                "--watch-interval",
                1,
            )
    assert [(row["source"], row["text"]) for row in rows(out)] == [
        ("nightly.png", slips[0][1]),
        ("on-demand.png", slips[1][1]),
    ]
