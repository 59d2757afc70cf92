"""An output folder as a DuckDB database, with the views pages, lines, words and chars."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from digitize.errors import DigitizeError
from digitize.store.compact import compacted
from digitize.store.folder import STATE, require_results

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


@contextmanager
def connect(out: Path, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with the views that this SQL may need, since each costs a look at the disk."""
    require_results(out)
    out = out.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        writable = os.access(out / STATE, os.W_OK)
        # DuckDB reads paths as UTF-8 patterns, so it is given a link with a plain name.
        cache = Path(scratch, "compact")
        if writable:
            (out / STATE / "compact").mkdir(exist_ok=True)
            cache.symlink_to(out / STATE / "compact")
        # DuckDB would otherwise download an extension that a query happens to need.
        settings = {"autoinstall_known_extensions": False, "temp_directory": scratch}
        with duckdb.connect(config=settings) as db:  # type: ignore[arg-type]
            db.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
            _add_view(db, out, "pages", cache)
            if re.search(r"words|lines|chars|tables|views|columns", sql, re.IGNORECASE):
                _add_view(db, out, "words", cache)
                db.execute(_LINES).execute(_CHARS)
            try:
                yield db
            except duckdb.Error as error:
                raise DigitizeError(" ".join(str(error).split())) from error


def _add_view(db: duckdb.DuckDBPyConnection, out: Path, tree: str, cache: Path) -> None:
    files = [str(path) for path in compacted(out, tree, cache)]
    db.read_parquet(files, hive_partitioning=False).create_view(tree)
