"""An output folder as a DuckDB database: pages, regions, lines, words, chars and fields."""

import glob
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import starmap
from pathlib import Path

import duckdb

from digitize.errors import DigitizeError
from digitize.store.catalogue import current
from digitize.store.compact import Each, copies
from digitize.store.guard import check_statements

_REGIONS = """
create view regions as
select source, sha256, page, unnest(regions, recursive := true), replaced from pages
"""
_LINES = """
create view lines as
select source, sha256, page, region, line, string_agg(gap || text, '' order by word) as text,
    min("left") as "left", min(top) as top, max("right") as "right", max(bottom) as bottom,
    avg(confidence)::float as confidence, bool_or(corrected) as corrected, replaced
from (
    select * exclude (chars),
        coalesce("column" - lag("column", 1, 1) over line, 0) as tabs,
        case when tabs > 0 or word = 1 then repeat(chr(9), tabs) else ' ' end as gap
    from words window line as (partition by source, sha256, replaced, page, line order by word)
)
group by source, sha256, replaced, page, region, line
"""
_CHARS = """
create view chars as
select source, sha256, page, region, line, word, generate_subscripts(chars, 1) as "char",
    unnest(chars, recursive := true), corrected, replaced
from words
"""
#: For each copied view, the views that rest on it.
_DERIVED = {
    "pages": {"regions": _REGIONS},
    "words": {"lines": _LINES, "chars": _CHARS},
    "fields": {},
}
#: SQL that lists the views needs them all.
_LISTS_VIEWS = "tables|views|columns"
#: What a query may `set`. Several other settings name a file to write.
_SETTABLE = ["TimeZone", "threads", "memory_limit", "preserve_insertion_order"]


@contextmanager
def connect(out: Path, sql: str, each: Each = starmap) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with `pages` and the views that this SQL names, since each may take work."""
    with (
        ExitStack() as held,
        tempfile.TemporaryDirectory() as scratch,
        # DuckDB would otherwise download an extension that a query happens to need.
        duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": scratch}
        ) as db,
    ):
        try:
            check_statements(db, sql, out)
            catalogue = held.enter_context(current(out))
            files = held.enter_context(copies(catalogue, _needed(sql), each))
            db.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
            for view, paths in files.items():
                listed = ", ".join(_literal(path, Path(scratch)) for path in paths)
                db.execute(
                    f"create view {view} as select * exclude (document) "
                    f"from read_parquet([{listed}], hive_partitioning = false)"
                )
                for name, definition in _DERIVED[view].items():
                    if _names(sql, name):
                        db.execute(definition)
            db.execute(f"set allowed_configs = {_SETTABLE}; set lock_configuration = true")
            yield db
        except duckdb.Error as error:
            raise DigitizeError(" ".join(str(error).split())) from error


def _needed(sql: str) -> list[str]:
    return [view for view in _DERIVED if view == "pages" or _names(sql, view, *_DERIVED[view])]


def _names(sql: str, *views: str) -> bool:
    return bool(re.search("|".join([*views, _LISTS_VIEWS]), sql, re.IGNORECASE))


def _literal(path: Path, scratch: Path) -> str:
    """DuckDB reads a path as a UTF-8 pattern, with either kind of slash."""
    if re.search(r"[\\\ud800-\udfff]", path.as_posix()):  # Only where links can be made.
        (scratch / path.name).symlink_to(path)
        path = scratch / path.name
    return "'" + glob.escape(path.as_posix()).replace("'", "''") + "'"
