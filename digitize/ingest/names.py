"""How a file is known: by its name in the `source` column, and by its hash."""

import hashlib
import os
import re
from pathlib import Path

_LIKE_A_BYTE = re.compile(rb"\\(?=x(?:[89a-f][0-9a-f]|5c))")


def source_name(name: str) -> str:
    r"""The true name, with each byte that is not UTF-8 written as \xNN."""
    return _LIKE_A_BYTE.sub(rb"\\x5c", os.fsencode(name)).decode("utf-8", "backslashreplace")


def file_name(source: str) -> str:
    """The inverse of `source_name`."""
    escaped = re.compile(rb"\\x([89a-f][0-9a-f]|5c)")
    return os.fsdecode(escaped.sub(lambda match: bytes([int(match[1], 16)]), os.fsencode(source)))


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
