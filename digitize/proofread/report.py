"""The static report: an index of documents, and a script and a picture for each page.

Data is in scripts, not JSON files, because a browser will not fetch from a file: page.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from digitize.atomic import write_bytes
from digitize.batch.executors import each_in_workers
from digitize.errors import UnreadableError
from digitize.store.folder import require_results
from digitize.store.results import Results, documents
from digitize.store.tables import PageRow

STATIC = Path(__file__).parent / "static"
PAGES_A_JOB = 50


def build_report(out: Path, workers: int | None) -> Path:
    require_results(out)
    out = out.absolute()
    folder, listed, wanted = out / "report", list[dict[str, Any]](), set[Path]()

    def orders() -> Iterator[tuple[Results, list[PageRow]]]:
        for results, rows in documents(out):
            pages = [
                [row.page, row.status, round(row.confidence or 0, 3), row.error] for row in rows
            ]
            listed.append({"source": results.source, "key": key_of(rows[0]), "pages": pages})
            read = [row for row in rows if row.status != "failed"]
            wanted.update(path for row in read for path in files_of(out, row))
            stale = [row for row in read if _is_stale(results, row)]
            for first in range(0, len(stale), PAGES_A_JOB):
                yield results, stale[first : first + PAGES_A_JOB]

    problems = {}
    for (_, rows), answer in each_in_workers("proofread.pages:write_pages", orders(), workers):
        try:
            answer.result()
        except UnreadableError as error:
            problems[key_of(rows[0])] = str(error)
    for unused in set(folder.glob("pages/*/*")) - wanted:
        unused.unlink()
    write_script(
        folder / "documents.js", "showDocuments", {"documents": listed, "problems": problems}
    )
    for path in STATIC.iterdir():
        write_bytes(folder / path.name, path.read_bytes())
    return folder / "index.html"


def key_of(row: PageRow) -> str:
    return hashlib.sha256(f"{row.sha256} {row.source}".encode()).hexdigest()[:20]


def files_of(out: Path, row: PageRow) -> tuple[Path, Path]:
    """A page's script and its picture."""
    key = key_of(row)
    stem = out / "report" / "pages" / key[:2] / f"{key}-{row.page}"
    return stem.with_suffix(".js"), stem.with_suffix(".jpg")


def write_script(path: Path, function: str, data: object) -> None:
    write_bytes(
        path,
        f"{function}({json.dumps(data, ensure_ascii=False, separators=(',', ':'))});\n".encode(),
    )


def _is_stale(results: Results, row: PageRow) -> bool:
    script, picture = files_of(results.out, row)
    made = script.stat().st_mtime_ns if script.exists() and picture.exists() else 0
    return made <= results.pages_path.stat().st_mtime_ns
