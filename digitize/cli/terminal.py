"""Printing. File names and recognised text are shown as text, never as markup or control codes."""

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from digitize.errors import exit_status

if TYPE_CHECKING:
    from digitize.batch.summary import Failure

MOST_LISTED = 10


def plain(text: object) -> str:
    return re.sub(r"[\0-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def complain(message: object) -> None:
    print(plain(message), file=sys.stderr)


def complain_of(problems: Sequence[str]) -> int:
    """Print each problem, and return the exit status that they earn."""
    for problem in problems:
        complain(problem)
    return exit_status(problems)


def print_list(heading: str, items: Sequence[str], most: int = MOST_LISTED) -> None:
    if items:
        print(f"{heading} ({len(items)}):")
        for item in items[:most]:
            print(f"  {plain(item)}")
        if len(items) > most:
            print(f"  and {len(items) - most} more")


def print_failures(failures: Sequence["Failure"], most: int = MOST_LISTED) -> None:
    print_list("Failed", [f"{page_name(f.source, f.page)}: {f.error}" for f in failures], most)


def page_name(source: str, page: int | None) -> str:
    return source if page is None else f"{source}, page {page}"
