"""The desk's server, and the report's files."""

import http.client
import json
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from urllib.parse import urlencode, urlsplit

from desks import planted, served, shelve
from helpers import cli, eventually, run, save_pages

from digitize.export.exports import export_document
from digitize.proofread.access import open_door
from digitize.proofread.desk import Desk
from digitize.proofread.report import build_report
from digitize.store.edits import Edit
from digitize.store.mending import record
from digitize.store.results import Results
from digitize.store.search import search


def ask(address, path, body=None, **headers):
    """The path goes as it is written, which other clients would tidy."""
    url = urlsplit(address)
    connection = http.client.HTTPConnection(url.netloc, timeout=200)
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    path = path if path.startswith("/") else url.path + path
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("POST" if data else "GET", path, data, named)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return response.status, content


def entry(results, text, name, word=0, number=1):
    row = results.row(number)
    old = list(results.page(row).words)[word]
    edit = {"id": name, "who": "आशा", "kind": "text", "width": row.width, "height": row.height}
    edit |= {"places": [{"boxes": [old.box], "was": old.text}], "texts": [text]}
    return {"source": results.source, "sha256": row.sha256, "page": number, "edit": edit}


def test_an_edit_shows_everywhere_with_no_further_command(desk, notice, read):
    out, address = desk
    page = shelve(out, "shown.png", notice, planted(read, "एक दो"))
    export_document(page, ["txt", "hocr"])
    before, sent = datetime.now(UTC), entry(page, "अनोखा", "a")
    for _ in range(2):
        status, content = ask(address, "edits", sent)
        (edit,) = json.loads(content)["edits"]
        assert (status, edit["who"]) == (200, "आशा")
    assert before <= datetime.fromisoformat(edit["when"]) <= datetime.now(UTC)
    eventually(lambda: [hit.source for hit in search(out, "अनोखा")] == ["shown.png"])
    assert page.text_path(1).read_text("utf-8") == page.row(1).text == "अनोखा दो\n"
    eventually(lambda: not list((out / "corrections/pending").iterdir()))
    for path in (page.whole("txt"), page.folder("hocr") / "0001.hocr"):
        assert "अनोखा" in path.read_text("utf-8")


def test_of_many_at_once_on_one_word_one_wins_and_none_is_lost(desk, notice, read):
    out, address = desk
    page = shelve(out, "crowd.png", notice, planted(read, "एक दो"))
    sent = [entry(page, f"पाठ{n}", f"e{n}") for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert {status for status, _ in pool.map(lambda e: ask(address, "edits", e), sent)} == {200}
    edits = json.loads(ask(address, "page?source=crowd.png&page=1")[1])["edits"]
    assert [edit["state"] for edit in edits] == ["stands"] + ["held"] * 5
    eventually(lambda: page.row(1).text == f"{edits[0]['texts'][0]} दो\n")


def test_strangers_are_refused(desk, notice, read):
    out, address = desk
    page = shelve(out, "guarded.png", notice, planted(read, "एक"))
    sent, secret = entry(page, "x", "a"), urlsplit(address).path
    assert urlsplit(address).hostname == "127.0.0.1"
    for path in ("/", "/work", "/page?source=guarded.png&page=1", secret[:-2] + "/work", "/%ff/"):
        assert ask(address, path)[0] == 403
    assert ask(address, "/edits", sent)[0] == 403
    for origin in ("http://127.0.0.1:1", "null"):
        assert ask(address, "edits", sent, Origin=origin)[0] == 403
    assert ask(address, "work", Sec_Fetch_Site="same-site", Sec_Fetch_Dest="script")[0] == 403
    assert ask(address, "", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200
    assert not (out / "corrections" / sent["sha256"]).exists()


def test_nothing_outside_the_results_is_served(desk, notice, read):
    out, address = desk
    outside = shelve(out.with_name("other"), "private.png", notice, planted(read, "एक"))
    for path in ("../server.py", "%2e%2e/server.py", "state/desk-secret", str(outside.out)[1:]):
        assert ask(address, path)[0] == 404
    for source in ("../../other/pages/private.png", str(outside.folder("pages")), "a\0", ""):
        query = urlencode({"source": source, "page": 1})
        assert {ask(address, f"{name}?{query}")[0] for name in ("page", "picture")} == {404}
        assert ask(address, "edits", entry(outside, "x", "a") | {"source": source})[0] == 404


def test_a_bad_edit_is_refused_before_it_is_stored(desk, notice, read):
    out, address = desk
    good = entry(shelve(out, "checked.png", notice, planted(read, "एक")), "x", "a")
    faults = [
        {"places": [{"boxes": [[0, 0, 9_000_000_000, 9]]}]},
        {"kind": "shout"},
        {"kind": "role", "role": "king"},
        {"kind": "order"},
        {"texts": []},
        {"texts": ["x" * 5001]},
        {"id": "../a"},
        {"who": 5},
    ]
    bodies = [good | {"edit": good["edit"] | fault} for fault in faults]
    for body in (*bodies, [1], good | {"edit": 5}, b"{", b'"\\ud800"', b" " * (2**20 + 1)):
        assert ask(address, "edits", body)[0] == 400, body
    assert not (out / "corrections" / good["sha256"]).exists()
    assert ask(address, "page?source=checked.png&page=x")[0] == 400


def test_the_secret_is_its_owners_alone(out):
    def secret():
        door = open_door(out, "127.0.0.1", 0)
        door.listener.close()
        return door.secret

    first, path = secret(), out / "state/desk-secret"
    assert secret() == first and not path.stat().st_mode & 0o077
    path.chmod(0o644)
    assert secret() != first


def test_a_port_that_is_taken_is_named(desk):
    out, address = desk
    port = urlsplit(address).port
    assert f"port {port}" in cli("proof", out, "--port", port, status=2).stderr


def test_a_desk_that_is_stopped_renews_the_exports_first(out, notice, read):
    page = shelve(out, "a.png", notice, planted(read, "एक"))
    export_document(page, ["txt"])
    with served(out) as (process, address):
        assert ask(address, "edits", entry(page, "दो", "a"))[0] == 200
        process.send_signal(signal.SIGINT)
        process.wait(200)
    assert page.whole("txt").read_text("utf-8") == "दो\n"


def test_edits_made_during_a_run_outlast_it(scans, out, slips):
    save_pages(scans / "book.tif", [image for image, _ in slips] * 3)
    run(scans, out)
    book, desk, last = Results(out, "book.tif"), Desk(out), {}
    again = threading.Thread(target=run, args=(scans, out), kwargs={"force": True})
    again.start()
    for n in range(60):
        number = 1 + n % 6
        if n < 6 or again.is_alive():
            desk.store(entry(book, text := f"सुधार{n}", f"e{n}", number=number))
            last[number] = text
            eventually(lambda t=text, n=number: book.row(n).text.split()[0] == t)
            again.join(0.1)
    again.join()
    desk.close()
    for number, text in last.items():
        row = book.row(number)
        assert row.text.split()[0] == text
        assert book.text_path(number).read_text("utf-8") == book.page(row).text == row.text


def test_the_report_of_a_copied_folder_is_renewed_by_content(out, notice, read, tmp_path):
    book = shelve(out, "book.tif", notice, planted(read, "एक"), planted(read, "दो"))
    build_report(out, 1)
    row = book.row(1)
    record(book, row.sha256, {1: [Edit("a", "आशा", row.read_at, "done", row.width, row.height)]})
    copy = tmp_path / "copy"
    shutil.copytree(out, copy, copy_function=shutil.copy, ignore=shutil.ignore_patterns("report"))
    shutil.copytree(out / "report", copy / "report", copy_function=shutil.copy)
    first, second = sorted(copy.glob("report/pages/*/*.js"))
    untouched = second.stat().st_mtime_ns
    cli("report", copy, "--workers", 1)
    assert "आशा" in first.read_text("utf-8") and second.stat().st_mtime_ns == untouched
