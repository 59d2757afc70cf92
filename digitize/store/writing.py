"""What a command does before it writes to an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from digitize.atomic import TEMPORARY, flush_disk, remove
from digitize.store import moving, staging
from digitize.store.folder import locked
from digitize.store.migration import migrate


@contextmanager
def writing(out: Path) -> Iterator[None]:
    """Hold the folder against other runs."""
    with locked(out):
        (out / "pages").mkdir(exist_ok=True)
        prepare(out)
        staging.discard_drafts(out)
        for half_kept in (out / "scans").glob(TEMPORARY):
            remove(half_kept)
        yield
        flush_disk(out)


def prepare(out: Path) -> None:
    """Migrate an older folder, and finish what a kill cut off. A run may be going."""
    migrate(out)
    moving.finish_all(out)
    staging.publish_all(out)
