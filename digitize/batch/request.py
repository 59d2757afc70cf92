"""What a run is asked to do, checked before anything starts."""

import hashlib
import os
from dataclasses import KW_ONLY, dataclass, fields, replace
from importlib.metadata import version
from pathlib import Path

from digitize.api.catalogue import model_file, shipped_names
from digitize.errors import DigitizeError
from digitize.ingest.names import sha256_of, source_name
from digitize.networks.modelfile import SHIPPED
from digitize.settings import PAGE_TIME_LIMIT, Settings, parse_formats
from digitize.store.folder import TREES


@dataclass(frozen=True)
class Request(Settings):
    scans: Path
    out: Path
    _: KW_ONLY
    workers: int | None = None
    dask: str | None = None
    force: bool = False
    keep_scans: bool = False
    time_limit: float = PAGE_TIME_LIMIT
    #: Separated by commas.
    formats: str = ""

    @property
    def settings(self) -> Settings:
        """The part that decides what a page reads as."""
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})

    @property
    def root(self) -> str:
        """The folder that files are named from."""
        return source_name(str(self.scans if self.scans.is_dir() else self.scans.parent))

    def checked(self) -> "Request":
        """The same request with absolute paths, since workers may start anywhere."""
        scans, out = self.scans.expanduser().absolute(), self.out.expanduser().resolve()
        if not scans.exists():
            raise DigitizeError(f"{self.scans} does not exist")
        scans = scans.resolve() if scans.is_dir() else scans
        if not os.access(scans, os.R_OK):
            raise DigitizeError(f"{self.scans} cannot be read: permission denied")
        if scans == out or any(scans.is_relative_to(out / tree) for tree in TREES):
            raise DigitizeError(
                f"results would be written among the scans: choose another OUT than {self.out}"
            )
        if out.exists() and not out.is_dir():
            raise DigitizeError(f"{self.out} is a file; OUT must be a folder")
        if not self.time_limit > 0 or (self.workers is not None and self.workers < 1):
            raise DigitizeError("the time limit and the number of workers must be above zero")
        parse_formats(self.formats)

        name = self.model
        if name not in shipped_names():
            name = str(model_file(name).path.resolve())
        return replace(self, scans=scans, out=out, recognizer=name)

    def fingerprint(self) -> str:
        """Changes when the same scan might read differently."""
        model = model_file(self.model)
        models = [model.path, *sorted(SHIPPED.glob("parts/*"))]
        options = replace(self.settings, recognizer=model.method)
        parts = [version("devanagari-digitize"), repr(options), *map(sha256_of, models)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
