"""Write one compacted copy, from documents of any format version and from older copies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from digitize.page import Box
from digitize.page.columns import column, table_of
from digitize.page.fields import FORM_ROLE, fields_of
from digitize.page.table import EDGES, WORDS, typed
from digitize.store import tables
from digitize.store.migration import upgraded_pages, upgraded_words
from digitize.store.parquet import DamagedError, read_table
from digitize.store.paths import PAGES_FILE
from digitize.store.survey import words_folder

FIELDS = pa.schema(
    [
        *typed(pa.string(), "source sha256"),
        *typed(pa.int32(), "page region row field"),
        *typed(pa.string(), "label value"),
        ("confidence", pa.float32()),
        *(edge.with_name(f"{part}_{edge.name}") for part in ("label", "value") for edge in EDGES),
    ]
)
_SCHEMAS = {"pages": tables.PAGES, "words": WORDS, "fields": FIELDS}
#: Each row also says whether it is under replaced/, and gives its document's number in the index.
_ADDED = pa.field("replaced", pa.bool_()), pa.field("document", pa.int32())
#: Small tables are gathered into a row group until there are so many, or they have so many rows.
TABLES_A_GROUP, ROWS_A_GROUP = 500, 100_000


class Copier:
    def __init__(self, out: Path, view: str) -> None:
        self._out, self._view, self._schema = out, view, _SCHEMAS[view]
        self._waiting: list[tuple[pa.Table, bool, int]] = []
        self._rows = 0
        #: By document: what was wrong with a file that had to be left out.
        self.damage: dict[int, str] = {}

    @contextmanager
    def writing(self, path: Path) -> Iterator[None]:
        schema = pa.schema([*self._schema, *_ADDED])
        options = {"compression": "zstd", "use_dictionary": ["source", "sha256", "root", "origin"]}
        with path.open("wb") as file:
            with pq.ParquetWriter(file, schema, **options) as self._writer:
                yield
                self._flush()
            file.flush()
            os.fsync(file.fileno())

    def add_from_copy(self, old: Path, documents: list[int]) -> None:
        with old.open("rb") as file:
            for batch in pq.ParquetFile(file).iter_batches(ROWS_A_GROUP, use_threads=False):
                kept = np.isin(np.from_dlpack(batch["document"]), documents)
                self._writer.write_batch(batch.filter(column(kept.tolist(), pa.bool_())))

    def add_document(self, document: int, folder: str) -> None:
        words = self._out / words_folder(folder)
        if self._view == "words":
            paths = sorted(words.glob("[!._]*.parquet"))
        else:
            paths = [self._out / folder / PAGES_FILE]
        for path in paths:
            try:
                table = self._table(path, words)
            except DamagedError as error:
                self.damage[document] = str(error).replace(str(self._out), "", 1)
            except (FileNotFoundError, IsADirectoryError):  # A run has just moved it.
                continue
            else:
                self._waiting.append((table, folder.startswith("replaced/"), document))
                self._rows += len(table)
                if len(self._waiting) >= TABLES_A_GROUP or self._rows >= ROWS_A_GROUP:
                    self._flush()

    def _table(self, path: Path, words: Path) -> pa.Table:
        table = read_table(path)
        if self._view == "words":
            return upgraded_words(table)
        return upgraded_pages(table, words) if self._view == "pages" else _fields(table, words)

    def _flush(self) -> None:
        if self._rows:
            parts, replaced, documents = zip(*self._waiting, strict=True)
            lengths = [len(part) for part in parts]
            table = pa.concat_tables(parts).combine_chunks().cast(self._schema)
            added = np.repeat(replaced, lengths).tolist(), np.repeat(documents, lengths)
            for field, values in zip(_ADDED, (added[0], added[1].astype(np.int32)), strict=True):
                table = table.append_column(field, column(values, field.type))
            self._writer.write_table(table)
        self._waiting, self._rows = [], 0


def _fields(pages: pa.Table, words: Path) -> pa.Table:
    found = []
    for row in tables.rows_from(pages):
        if "\t" in (row.text or "") and any(r.role == FORM_ROLE for r in row.regions):
            with suppress(FileNotFoundError):
                page = tables.page_from(row, read_table(words / f"{row.page:04}.parquet"))
                for number, field in enumerate(fields_of(page), 1):
                    place = row.source, row.sha256, row.page, field.region, field.row, number
                    boxes = *(field.label_box or [None] * len(Box._fields)), *field.value_box
                    found.append((*place, field.label, field.value, field.confidence, *boxes))
    return table_of(list(zip(*found, strict=True)) or [()] * len(FIELDS), FIELDS)
