"""For each folder of scans that holds copies of a form, one table with a row for each copy."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from digitize.atomic import write_bytes
from digitize.errors import UnreadableError
from digitize.export.sheets.forms import Form, file_copy
from digitize.export.sheets.workbook import Entry, headings, new_workbook, share, unused
from digitize.export.volume import load
from digitize.ingest.failures import blaming_the_file
from digitize.page.fields import FORM_ROLE, fields_of
from digitize.store.folder import STATE
from digitize.store.parquet import read_table
from digitize.store.paths import PAGES_FILE
from digitize.store.results import Results
from digitize.store.tables import PageRow, rows_from

#: No document's export has this name, since a leading _ is escaped in theirs.
COLLECTION = "_forms.xlsx"


def write_collections(out: Path) -> Iterator[str]:
    """Bring those up to date whose folders have changed, and yield what went wrong."""
    for folder, _, _ in os.walk(out / "xlsx"):
        name = Path(folder).relative_to(out / "xlsx")
        target = Path(folder, COLLECTION)
        record = out / STATE / "forms" / hashlib.sha256(os.fsencode(name)).hexdigest()
        try:
            with blaming_the_file("it could not be written"):
                documents = sorted(_rows_files(out / "pages" / name))
                if not record.exists() or record.read_bytes() != _stamp([*documents, target]):
                    _write(out, documents, target)
                    write_bytes(record, _stamp([*documents, target]))
        except UnreadableError as error:
            yield f"{target.relative_to(out).as_posix()}: {error}"


def _rows_files(folder: Path) -> Iterator[Path]:
    for document in folder.iterdir() if folder.is_dir() else ():
        if (document / PAGES_FILE).is_file():
            yield document / PAGES_FILE


def _stamp(paths: list[Path]) -> bytes:
    changes = [(path.parent.name, path.exists() and path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(ascii(changes).encode()).digest()


def _write(out: Path, documents: list[Path], target: Path) -> None:
    forms: list[Form] = []
    left_out: list[tuple[str, int | None, str]] = []
    for path in documents:
        try:
            rows = rows_from(read_table(path))
            for row in (row for row in rows if row.status != "blank"):
                if _may_be_form(row) and (fields := fields_of(load(Results(out, row.source), row))):
                    file_copy(forms, row.source, row.page or 0, fields)
                else:
                    left_out.append((row.source, row.page, row.error or "no field was found"))
        except UnreadableError as error:
            left_out.append((path.parent.name, None, str(error)))
    copied = [form for form in forms if len(form.copies) > 1]
    for copy in (form.copies[0] for form in forms if len(form.copies) == 1):
        left_out.append((copy.source, copy.page, "no other page has these labels"))
    if not copied:
        target.unlink(missing_ok=True)
        return
    with new_workbook(target) as workbook:
        for number, form in enumerate(sorted(copied, key=lambda form: -len(form.copies)), 1):
            workbook.table(f"Form {number}", _rows(form))
        if left_out:
            listed = [list(map(Entry, row)) for row in left_out]
            workbook.table("Left out", [headings("source", "page", "why"), *listed])


def _may_be_form(row: PageRow) -> bool:
    return "\t" in (row.text or "") and any(region.role == FORM_ROLE for region in row.regions)


def _rows(form: Form) -> list[list[Entry]]:
    labels: list[str] = []
    for column in form.columns:
        labels.append(unused(column.label or "(no label)", labels))
    rows = [headings("source", "page", *labels, *(f"{label}: confidence" for label in labels))]
    for copy in form.copies:
        found = [copy.values.get(column) for column in form.columns]
        # A field that was not found is tinted, to tell it from one that was left empty.
        values = [Entry(*value) if value else Entry(None, 0.0) for value in found]
        confidences = [share(value[1]) if value else Entry(None) for value in found]
        rows.append([Entry(copy.source), Entry(copy.page), *values, *confidences])
    return rows
