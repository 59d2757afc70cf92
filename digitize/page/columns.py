"""Arrow columns from Python values, and times from Arrow.

`pyarrow.array` would do, but it loads pandas wherever that is installed, which costs each process
as much as several pages.
"""

from array import array
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

# Types are told apart by their ids, since comparing them costs more than a short column does.
_NUMBERS = {pa.int32().id: "i", pa.float32().id: "f"}
_STRING, _BOOL = pa.string().id, pa.bool_().id
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def table_of(columns: Sequence[Any], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_arrays(_columns(columns, schema.types), schema=schema)


def lists_of(lengths: Sequence[int], columns: Sequence[Any], kind: pa.StructType) -> pa.Array:
    """A column of lists of structs, from the length of each list and the structs' own columns."""
    structs = pa.StructArray.from_arrays(
        _columns(columns, [field.type for field in kind]), fields=list(kind)
    )
    return pa.ListArray.from_arrays(column([0, *accumulate(lengths)], pa.int32()), structs)


def column(values: Any, kind: pa.DataType) -> pa.Array:
    """From a NumPy array of that type, or a sequence. Strings and numbers may be None."""
    if isinstance(values, pa.Array):
        return values
    valid = None
    buffers: list[Any]
    if isinstance(values, np.ndarray):
        buffers = [np.ascontiguousarray(values)]
    else:
        try:
            buffers = _buffers(values, kind.id)
        except TypeError:  # Looking for a None beforehand would cost as much as the column.
            valid = pa.py_buffer(_bits([value is not None for value in values]))
            nothing = "" if kind.id == _STRING else 0
            buffers = _buffers([nothing if v is None else v for v in values], kind.id)
    return pa.Array.from_buffers(kind, len(values), [valid, *map(pa.py_buffer, buffers)])


def times_in(times: pa.ChunkedArray) -> list[datetime]:
    """`to_pylist` would load pandas for these."""
    counts = times.combine_chunks().view(pa.int64()).to_pylist()
    return [_EPOCH + count * _MICROSECOND for count in counts]


def _columns(columns: Sequence[Any], kinds: Sequence[pa.DataType]) -> list[pa.Array]:
    return [column(values, kind) for values, kind in zip(columns, kinds, strict=True)]


def _buffers(values: Sequence[Any], kind: int) -> list[Any]:
    if code := _NUMBERS.get(kind):
        return [array(code, values)]
    if kind == _STRING:
        encoded = list(map(str.encode, values))
        return [array("i", accumulate(map(len, encoded), initial=0)), b"".join(encoded)]
    if kind == _BOOL:
        return [_bits(values)]
    return [array("q", [(time - _EPOCH) // _MICROSECOND for time in values])]


def _bits(flags: Sequence[bool]) -> bytes:
    return np.packbits(np.array(flags, bool), bitorder="little").tobytes()
