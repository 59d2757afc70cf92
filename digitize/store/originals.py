"""Find the scan that a result came from."""

from pathlib import Path, PurePosixPath

from digitize.errors import UnreadableError
from digitize.ingest.names import file_name, sha256_of
from digitize.store.tables import Origin

LONGEST_ENDING = len(".tiff")


def kept_scan(out: Path, sha256: str, source: str) -> Path:
    """Where the copy of an original lives. Its ending is kept so that it opens with a click."""
    ending = PurePosixPath(source).suffix.lower()
    return (
        out / "scans" / (sha256 + ending * (ending[1:].isalnum() and len(ending) <= LONGEST_ENDING))
    )


def where_it_was(origin: Origin) -> Path:
    return Path(file_name(origin.root), file_name(origin.source))


def find_original(out: Path, origin: Origin) -> Path:
    """The kept copy, or else the file where it was, if it still has the same content."""
    kept = kept_scan(out, origin.sha256 or "", origin.source)
    if kept.is_file():
        return kept
    path = where_it_was(origin)
    try:
        if sha256_of(path) == origin.sha256:
            return path
        cause = ": another file has its name"
    except OSError as error:
        cause = f" ({error.strerror})"
    # It may have been kept before it was renamed, with another ending.
    if origin.sha256 and (other := next(kept.parent.glob(f"{origin.sha256}*"), None)):
        return other
    raise UnreadableError(f"the scan {origin.root}/{origin.source} is gone{cause}")
