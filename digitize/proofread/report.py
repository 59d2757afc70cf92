"""The report: the desk's front end, read-only, with a script and a picture for each page."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.batch.executors import each_in_workers
from digitize.errors import UnreadableError
from digitize.proofread import STATIC
from digitize.proofread.pictures import FOR_REPORT, page_picture
from digitize.proofread.views import document_list, page_view, version_of, work_list
from digitize.store.edits import PageId
from digitize.store.folder import require_results
from digitize.store.journal import Journal, corrected_pages
from digitize.store.mending import draft_of
from digitize.store.results import Results, documents
from digitize.store.tables import PageRow

PAGES_A_JOB = 50
#: The pages whose text is in one file, which a search loads at a time.
PAGES_A_TEXT = 1000
#: Changes with what the front end expects of a page's script.
SCRIPT_FORMAT = 2


def build_report(out: Path, workers: int | None) -> tuple[Path, list[str]]:
    """Returns the file to open, and what went wrong."""
    require_results(out)
    out = out.absolute()
    folder, keys, problems = out / "report", dict[str, str](), list[str]()
    wanted, texts = set[Path](), _Texts(folder)

    def jobs() -> Iterator[tuple[Results, dict[PageRow, str]]]:
        for results, rows in documents(out, problems.append):
            keys[results.source] = _key(rows[0])
            wanted.update(path for row in rows for path in _files(out, row))
            texts.add(rows)
            stale = list(_stale(out, rows))
            for first in range(0, len(stale), PAGES_A_JOB):
                yield results, dict(stale[first : first + PAGES_A_JOB])

    for (results, _), answer in each_in_workers(write_pages, jobs(), workers):
        try:
            answer.result()
        except UnreadableError as error:
            problems.append(f"{results.source}: {error}")
    texts.flush()
    index = {"keys": keys, "texts": len(texts.files)}
    index |= {"work": work_list(out), "documents": document_list(out)}
    front = {path.name: path.read_bytes() for path in STATIC.iterdir()}
    front |= {"backend.js": front.pop("offline.js"), "index.js": _script(index)}
    del front["served.js"]
    for name, content in front.items():
        write_bytes(folder / name, content)
    wanted.update(texts.files, (folder / name for name in front))
    for pattern in ("*.js", "*.css", "texts/*", "pages/*/*"):
        for unused in set(folder.glob(pattern)) - wanted:
            unused.unlink()
    return folder / "index.html", problems


def write_pages(results: Results, stamps: dict[PageRow, str]) -> None:
    """A worker's part. A page with no picture gets no stamp, and so is tried again next time."""
    gone = None
    for row, stamp in stamps.items():
        script, picture = _files(results.out, row)
        if row.status != "failed" and not picture.exists():
            try:
                write_bytes(picture, page_picture(results.out, row, FOR_REPORT))
            except UnreadableError as error:
                gone, stamp = str(error), ""
        view = page_view(row, draft_of(results, row)) | {"gone": None if stamp else gone}
        write_bytes(script, stamp.encode() + _script(view))


def _stale(out: Path, rows: list[PageRow]) -> Iterator[tuple[PageRow, str]]:
    """By what a script was made from, not by its time, which copying OUT would change."""
    corrected = corrected_pages(out, rows[0].sha256 or "")
    for row in rows:
        edits, found = 0, b""
        with suppress(UnreadableError):  # The worker reports it.
            if row.page in corrected:
                edits = len(Journal(out, PageId(row.sha256 or "", row.page or 0)).edits())
        made_from = f"{SCRIPT_FORMAT} {version_of(row, edits)} {row.text} {row.error}"
        stamp = f"// {hashlib.sha256(made_from.encode()).hexdigest()}\n"
        script, picture = _files(out, row)
        with suppress(FileNotFoundError), script.open("rb") as file:
            found = file.read(len(stamp))
        if found != stamp.encode() or not (row.status == "failed" or picture.exists()):
            yield row, stamp


class _Texts:
    def __init__(self, folder: Path) -> None:
        self._folder, self._waiting = folder / "texts", list[object]()
        self.files: list[Path] = []

    def add(self, rows: list[PageRow]) -> None:
        self._waiting += [(row.source, row.page, row.text) for row in rows if row.text]
        if len(self._waiting) >= PAGES_A_TEXT:
            self.flush()

    def flush(self) -> None:
        self.files.append(path := self._folder / f"{len(self.files)}.js")
        script, self._waiting = _script(self._waiting), []
        if not path.exists() or path.read_bytes() != script:
            write_bytes(path, script)


def _key(row: PageRow) -> str:
    return hashlib.sha256(f"{row.sha256} {row.source}".encode()).hexdigest()[:20]


def _files(out: Path, row: PageRow) -> tuple[Path, Path]:
    """A page's script and its picture."""
    key = _key(row)
    stem = out / "report" / "pages" / key[:2] / f"{key}-{row.page or 1}"
    return stem.with_suffix(".js"), stem.with_suffix(".jpg")


def _script(data: object) -> bytes:
    """Through JSON.parse, to which a file named `__proto__` is a name like any other."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return f"deliver(JSON.parse({json.dumps(text, ensure_ascii=False)}));\n".encode()
