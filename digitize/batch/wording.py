"""Lines for people. File names and recognised text stay text, never control codes."""

import re
from collections.abc import Iterator, Sequence

MOST_LISTED = 10
_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def page_name(source: str, page: int | None) -> str:
    return source if page is None else f"{source}, page {page}"


def listed(heading: str, items: Sequence[object], most: int = MOST_LISTED) -> Iterator[str]:
    if items:
        yield f"{heading} ({len(items)}):"
        yield from (f"  {plain(item)}" for item in items[:most])
        if len(items) > most:
            yield f"  and {len(items) - most} more"
