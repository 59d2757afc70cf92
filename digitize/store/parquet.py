"""Small Parquet files: reading them with care, and replacing them under a reader's feet."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from digitize.errors import DigitizeError, UnreadableError
from digitize.page.table import FORMAT_VERSION, VERSION_KEY

#: The bytes of `PAR1`, with which a file starts and ends, and of the footer's length before that.
_MAGIC = _LENGTH = 4
#: Both tables have had these in every version.
_ALWAYS = {"source", "sha256", "page", "text", "confidence"}
#: Thrift and Snappy report bad bytes as OSError.
_BAD_BYTES = (pa.ArrowException, OSError, ValueError)


class DamagedError(UnreadableError):
    """A result file is cut short or garbled."""


def read_table(path: Path | str, columns: list[str] | None = None) -> pa.Table:
    """Of the columns that are asked for, it has those that the file's version had."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        data = file.read()
    try:
        reader = pq.ParquetReader()  # `ParquetFile`, around it, takes half as long again.
        reader.open(pa.BufferReader(data), pre_buffer=False, page_checksum_verification=True)
        places = (
            [n for n, (name, *_) in enumerate(reader.column_paths) if name in columns]
            if columns
            else None
        )
        table = reader.read_all(places, use_threads=False)
        if (version := version_of(table)) > FORMAT_VERSION:
            raise DigitizeError(
                f"{path} is from a newer release (format {version}): upgrade digitize"
            )
        if missing := _ALWAYS.intersection(columns or _ALWAYS).difference(table.schema.names):
            raise ValueError(f"it has no column {min(missing)}")
    except _BAD_BYTES as error:
        advice = "run again to read its scan anew, or delete it if the scan is gone"
        raise DamagedError(f"{path} is damaged: {advice}") from error
    return table


def version_of(table: pa.Table) -> int:
    return int((table.schema.metadata or {}).get(VERSION_KEY, FORMAT_VERSION))


def encode(table: pa.Table, gap: bytes = b"") -> bytes:
    """The file's bytes, with a gap before its rows that nothing in it points to."""
    sink = pa.BufferOutputStream()
    # For tables as small as a page's, Snappy takes half the time of Zstandard.
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="snappy",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        store_schema=False,  # Parquet's own says the same, and a small file then fits one block.
    ) as writer:
        sink.write(gap)
        writer.write_table(table)
        writer.add_key_value_metadata(table.schema.metadata or {})
    return sink.getvalue().to_pybytes()


def encode_over(table: pa.Table, path: Path) -> bytes:
    """Bytes that can take the place of `path` while it is being read.

    Polars opens a file once for its footer and again for its rows. So the rows of the file that
    is replaced keep their place in the new one, whose own rows go before or after them.
    """
    plain = encode(table)
    try:
        old = path.read_bytes()
        footer = pq.read_metadata(pa.BufferReader(old))
    except _BAD_BYTES:
        return plain
    if plain == old or not footer.num_rows:
        return plain
    first = footer.row_group(0).column(0)
    start = first.dictionary_page_offset if first.has_dictionary_page else first.data_page_offset
    old_rows, end = old[start : _end_of_rows(old)], _end_of_rows(plain)
    if end <= start:
        return b"".join([plain[:end], bytes(start - end), old_rows, plain[end:]])
    return encode(table, bytes(start - _MAGIC) + old_rows)


def _end_of_rows(file: bytes) -> int:
    length = int.from_bytes(file[-_MAGIC - _LENGTH : -_MAGIC], "little")
    return len(file) - _MAGIC - _LENGTH - length
