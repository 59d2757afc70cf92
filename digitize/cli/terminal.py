"""Printing. File names and recognised text are shown as text, never as markup or control codes."""

import sys
from collections.abc import Sequence

from digitize.batch.wording import page_name, plain
from digitize.errors import exit_status

__all__ = ["complain", "complain_of", "page_name", "plain"]


def complain(message: object) -> None:
    print(plain(message), file=sys.stderr)


def complain_of(problems: Sequence[str]) -> int:
    """Print each problem, and return the exit status that they earn."""
    for problem in problems:
        complain(problem)
    return exit_status(problems)
