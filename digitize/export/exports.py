"""Write a document's exports from its stored results, without reading its pages again."""

import pkgutil
from collections.abc import Collection
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.errors import UnreadableError
from digitize.export.volume import Volume, mark_outdated
from digitize.ingest.failures import blaming_the_file
from digitize.store.results import Results

#: A document that is corrected while it is being exported is exported this many times at most.
ATTEMPTS = 3
#: Each is loaded when it is first wanted. Those that open the scan come last, so that a file
#: which crashes a library has the others already.
_WRITERS = {
    "txt": "exports:write_text",
    "md": "book.markdown:write_markdown",
    "xlsx": "sheets.tables:write_tables",
    "alto": "markup.folders:write_alto",
    "hocr": "markup.folders:write_hocr",
    "epub": "book.epub:write_epub",
    "mets": "markup.folders:write_mets",
    "pdf": "exports:write_pdf",
}


def export_document(results: Results, formats: Collection[str]) -> None:
    """Write every format that can be, and then raise one error that names each of the rest."""
    if not formats:
        return
    for _ in range(ATTEMPTS):
        before = _last_changed(results)
        failures = _export(results, formats)
        if _last_changed(results) == before:
            break
    else:
        for kind in formats:  # They would seem newer than a correction that they lack.
            mark_outdated(results.export(kind))
    if failures:
        causes = (f"{', '.join(kinds)}: {cause}" for cause, kinds in failures.items())
        raise UnreadableError("; ".join(causes))


def _last_changed(results: Results) -> int:
    return results.pages_path.stat().st_mtime_ns if results.pages_path.exists() else 0


def _export(results: Results, formats: Collection[str]) -> dict[str, list[str]]:
    """The formats that failed, by cause."""
    with blaming_the_file("its results could not be read"):
        stored = results.rows()
    if not stored:
        raise UnreadableError("its results are missing or damaged: run again")
    if not (rows := [row for row in stored if row.page]):  # The file did not open, as its row says.
        return {}
    volume = Volume(results, rows)
    failures: dict[str, list[str]] = {}
    for kind in (kind for kind in _WRITERS if kind in formats):
        write = pkgutil.resolve_name(f"digitize.export.{_WRITERS[kind]}")
        try:
            with blaming_the_file("it could not be written"):
                write(volume)
        except UnreadableError as error:
            failures.setdefault(str(error), []).append(kind)
    return failures


def export_collection(out: Path) -> None:
    """Bring the table of each folder of forms up to date, where there are spreadsheets."""
    if (out / "xlsx").is_dir():
        from digitize.export.sheets.collection import write_collections

        if problems := list(write_collections(out)):
            raise UnreadableError("; ".join(problems))


def write_text(volume: Volume) -> None:
    texts = {row.page or 0: row.text or "" for row in volume.rows}
    pages = (texts.get(number, "") for number in range(1, max(texts) + 1))
    write_bytes(volume.results.whole("txt"), "\f".join(pages).encode())


def write_pdf(volume: Volume) -> None:
    from digitize.export.pdf import write_searchable

    pages = (page for page in volume.pages() if page.status != "failed")
    write_searchable(volume.scan, pages, volume.results.whole("pdf"))
