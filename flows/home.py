"""The private folder of the servers that we start: their history, their secret and their UI."""

import os
from pathlib import Path

import click


def home() -> Path:
    chosen = os.environ.get("PREFECT_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute() / "digitize"
    return Path(click.get_app_dir("digitize"))


def secret_file() -> Path:
    return home() / "secret"
