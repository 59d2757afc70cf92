"""The private folder of the servers that we start: their history, their secret and their UI."""

import os
import secrets
import tempfile
from pathlib import Path

import click


def home() -> Path:
    chosen = os.environ.get("PREFECT_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute() / "digitize"
    return Path(click.get_app_dir("digitize"))


def secret_file() -> Path:
    return home() / "secret"


def secret() -> str:
    """The login, as NAME:PASSWORD. One that others could have read is replaced."""
    path = secret_file()
    is_private = path.exists() and (os.name == "nt" or not path.stat().st_mode & 0o077)
    if is_private and (login := path.read_text("utf-8-sig").strip()):
        return login
    login = f"digitize:{secrets.token_urlsafe(24)}"
    # A temporary file is its owner's alone from the start.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        print(login, file=file)
    Path(file.name).replace(path)
    return login
