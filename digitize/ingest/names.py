"""How a file is known: by its name in the `source` column and under OUT, and by its hash."""

import hashlib
import os
import re
from pathlib import Path, PurePosixPath

LONGEST_PART = 255
# Parquet readers skip a leading _ or dot, take = for a partition and \ for a separator.
# A % is escaped only where it could be taken for one of these escapes.
_TRIPS_READERS = re.compile(r"^[_.]|[=\\]|%(?=25|2E|3D|5C|5F)")
_LIKE_A_BYTE = re.compile(rb"\\(?=x(?:[89a-f][0-9a-f]|5c))")


def source_name(name: str) -> str:
    r"""The true name, with each byte that is not UTF-8 written as \xNN."""
    return _LIKE_A_BYTE.sub(rb"\\x5c", os.fsencode(name)).decode("utf-8", "backslashreplace")


def file_name(source: str) -> str:
    """The inverse of `source_name`."""
    escaped = re.compile(rb"\\x([89a-f][0-9a-f]|5c)")
    return os.fsdecode(escaped.sub(lambda match: bytes([int(match[1], 16)]), os.fsencode(source)))


def stored_path(source: str) -> PurePosixPath:
    return PurePosixPath(*map(_stored_part, source.split("/")))


def _stored_part(part: str) -> str:
    escaped = _TRIPS_READERS.sub(lambda match: f"%{ord(match[0]):02X}", part)
    if len(escaped.encode()) <= LONGEST_PART:
        return escaped
    ending = f"~{hashlib.sha256(part.encode()).hexdigest()[:16]}{escaped[-4:]}"
    return (
        escaped.encode()[: LONGEST_PART - len(ending.encode())].decode("utf-8", "ignore") + ending
    )


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
