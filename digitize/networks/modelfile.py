"""Model files: NumPy archives of plain arrays, so that loading one runs no code."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from digitize.arrays import Array
from digitize.atomic import replacing
from digitize.errors import DigitizeError

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parents[1] / "models"


def save(path: Path, method: str, arrays: Mapping[str, Any], **settings: Any) -> None:
    header = json.dumps({"format": FORMAT_VERSION, "method": method, "settings": settings})
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, header=header, **arrays)


class ModelFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            header = json.loads(str(self["header"]))
            version, self.method, self.settings = (
                header[k] for k in ("format", "method", "settings")
            )
        except (ValueError, KeyError, TypeError) as error:
            raise self.damaged(error) from error
        if version > FORMAT_VERSION:
            raise DigitizeError(f"{path} is a model from a newer release (format {version})")

    def __getitem__(self, name: str) -> Array:
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(f"{name}.npy") as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise self.damaged(error) from error

    def names(self) -> list[str]:
        with zipfile.ZipFile(self.path) as archive:
            return [Path(name).stem for name in archive.namelist() if name != "header.npy"]

    def damaged(self, cause: object) -> DigitizeError:
        return DigitizeError(f"{self.path} is not a digitize model, or is damaged: {cause}")


def part_path(name: str) -> Path:
    return SHIPPED / "parts" / f"{name}.model"


def shipped_part(name: str) -> ModelFile:
    """A model that others name, and that is no recognizer by itself."""
    if name not in [path.stem for path in part_path("").parent.iterdir()]:
        raise DigitizeError(f"the model needs a part that this release lacks: {name}")
    return ModelFile(part_path(name))
