"""A secret that outlasts a restart, in a file that only its owner can read."""

import os
import re
import secrets
import tempfile
from pathlib import Path


def kept_secret(path: Path, prefix: str = "") -> str:
    """One that others could have read or written is replaced."""
    if _is_private(path):
        secret = path.read_text("utf-8-sig", "replace").strip()
        if re.fullmatch(rf"{re.escape(prefix)}[\w-]+", secret, re.ASCII):
            return secret
    secret = prefix + secrets.token_hex(16)
    # A temporary file is its owner's alone from the start, if the disk has permissions at all.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        if _is_private(Path(file.name)):
            print(secret, file=file)
    Path(file.name).replace(path)
    return secret


def _is_private(path: Path) -> bool:
    if not path.exists() or os.name == "nt":
        return path.exists()
    return path.stat().st_uid == os.getuid() and not path.stat().st_mode & 0o077
