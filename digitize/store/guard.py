"""Keep a query from writing over the results that it reads."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import duckdb

from digitize.errors import DigitizeError
from digitize.store.folder import TREES

#: A quoted name of a file, with nothing joined to it.
_FILE = re.compile(r"'((?:[^']|'')*)'\s*")


def check_statements(db: duckdb.DuckDBPyConnection, sql: str, out: Path) -> None:
    """`copy ... to` may write anywhere but among the results. Nothing else may write a file."""
    for statement in db.extract_statements(sql):
        if statement.type == duckdb.StatementType.SELECT:
            continue
        tokens = list(_outer_tokens(statement.query))
        keywords = [token.strip().lower() for token in tokens]
        if refused := {"attach", "export"}.intersection(keywords):
            raise DigitizeError(
                f"a query may not {min(refused)} a database: use copy ... to 'FILE'"
            )
        if "copy" in keywords:
            for place, keyword in enumerate(keywords):
                if keyword == "to":
                    _check_target(tokens[place + 1], out)


def _outer_tokens(sql: str) -> Iterator[str]:
    """The tokens outside any parentheses. Each runs up to the next."""
    encoded, depth = sql.encode(), 0
    starts = [start for start, _ in duckdb.tokenize(sql)]
    for start, end in pairwise([*starts, len(encoded)]):
        token = encoded[start:end].decode("utf-8", "replace")
        depth -= token.startswith(")")
        if not depth:
            is_word = token[:1].isalpha() and "'" not in token[:2]
            yield re.split(r"\W", token)[0] if is_word else token
        depth += token.startswith("(")


def _check_target(token: str, out: Path) -> None:
    if not (quoted := _FILE.fullmatch(token.rstrip(";"))) or quoted[1].startswith("file:"):
        raise DigitizeError("give copy ... to a plain path in single quotes")
    target, out = Path(quoted[1].replace("''", "'")).expanduser().resolve(), out.resolve()
    # Copying to a folder may empty it first, so those that hold OUT are refused too.
    for tree in ((out / name).resolve() for name in TREES):
        if target.is_relative_to(tree) or tree.is_relative_to(target):
            raise DigitizeError(f"{quoted[1]} would overwrite results in {out}: copy elsewhere")
