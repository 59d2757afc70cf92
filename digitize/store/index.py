"""Questions about a whole archive that its index answers at once."""

import os
import sqlite3
from contextlib import closing
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from digitize.page import Status
from digitize.store.catalogue import DATABASE, HOME, connect, current
from digitize.store.compact import VIEWS, Each, copies

if TYPE_CHECKING:
    from digitize.store.results import Results

#: A run also keeps the copies that `query` reads, once the archive has so many documents or words
#: that making them would keep the first query waiting for more than a few seconds.
MANY_DOCUMENTS, MANY_WORDS = 10_000, 250_000
#: How many documents with one hash are looked at, for the one that a file was renamed from.
MOST_NAMESAKES = 50
_LISTED = "source, sha256, page, status, confidence, p.errors, p.unread, p.words, error"


class Listed(NamedTuple):
    source: str
    sha256: str | None
    page: int | None
    status: Status
    confidence: float | None
    #: How many of its words are expected to be wrong or unread.
    errors: float
    unread: float
    words: int
    error: str | None


class Summary(NamedTuple):
    source: str
    sha256: str | None
    pages: int
    failed: int
    errors: float
    #: The mean over its pages.
    unread: float


def refresh(out: Path, each: Each = starmap) -> None:
    """Look at every document, and do now what the next search or query would have to."""
    with current(out, thorough=True) as catalogue:
        sql = "select count(*), total(words) from documents"
        documents, words = catalogue.db.execute(sql).fetchone()
        if documents > MANY_DOCUMENTS or words > MANY_WORDS:
            with copies(catalogue, VIEWS, each):
                pass


def ranked(out: Path, limit: int = 50, offset: int = 0) -> list[Listed]:
    """Current pages, those with the most expected errors first."""
    # SQLite takes a cross join in the order written, so it walks the ranking and stops early.
    sql = f"""select {_LISTED} from pages p cross join documents d on d.id = document
        where not replaced order by p.errors desc, p.id desc limit :limit offset :offset"""
    return [Listed(*row) for row in _ask(out, sql, limit=limit, offset=offset)]


def failed_pages(out: Path, limit: int = -1) -> list[Listed]:
    """Current ones, in order of source and page."""
    sql = f"""select {_LISTED} from documents d cross join pages p on d.id = document
        where failed and status = 'failed' and not replaced order by source, page limit :limit"""
    return [Listed(*row) for row in _ask(out, sql, limit=limit)]


def listing(out: Path, limit: int = -1, offset: int = 0) -> list[Summary]:
    """Current documents, in order of name."""
    sql = """select source, sha256, pages, failed, errors, unread from documents
        where source is not null and not replaced order by source limit :limit offset :offset"""
    return [Summary(*row) for row in _ask(out, sql, limit=limit, offset=offset)]


def holders(out: Path, sha256: str) -> "list[Results]":
    """The same scan may be there under several names, and among the replaced ones."""
    from digitize.store.results import Results

    sql = "select source, replaced from documents where sha256 = :sha256 order by replaced, source"
    found = _ask(out, sql, sha256=sha256)
    return [Results(out, source, sha256 if replaced else None) for source, replaced in found]


def damaged(out: Path) -> list[str]:
    """A message for each result file that could not be indexed."""
    sql = "select damage from documents where damage is not null order by damage"
    return [f"{out}{damage}" for (damage,) in _ask(out, sql)]


def failed_documents(out: Path) -> list[tuple[str, str]]:
    """The source and root of each that has nothing but failures."""
    return _ask(
        out, "select source, root from documents where failed = pages and pages and not replaced"
    )


def namesakes(out: Path, sha256: str, source: str) -> list[tuple[str, str]]:
    """The source and root of documents that had this hash at the last refresh.

    It is asked for every new file, so it does not look at the folder.
    """
    sql = """select source, root from documents where sha256 = ?1 and not replaced
        and failed < pages order by substr(source, -length(?2)) = ?2 desc, source limit ?3"""
    if not os.access(f"{out}/{HOME}", os.F_OK):
        return []
    try:
        with closing(connect(out / HOME / DATABASE)) as db:
            return db.execute(sql, [sha256, source.rpartition("/")[2], MOST_NAMESAKES]).fetchall()
    except sqlite3.DatabaseError:  # Without an index, a renamed file is only read again.
        return []


def _ask(out: Path, sql: str, **parameters: object) -> list[Any]:
    with current(out) as catalogue:
        return catalogue.db.execute(sql, parameters).fetchall()
