import errno
import os
from pathlib import Path

import pytest

from digitize import atomic


def failing_once(monkeypatch, error):
    rename, errors = os.replace, [error]

    def replace(path, target):
        if errors:
            raise errors.pop()
        rename(path, target)

    monkeypatch.setattr(os, "replace", replace)


def test_a_write_that_fails_leaves_the_old_file_alone(tmp_path):
    atomic.write_bytes(path := tmp_path / "new/file", b"old")
    with pytest.raises(ZeroDivisionError), atomic.replacing(path) as temporary:
        temporary.write_bytes(bytes(1 // 0))
    assert {p: p.read_bytes() for p in path.parent.iterdir()} == {path: b"old"}


@pytest.mark.parametrize(
    "error", [PermissionError("it is open"), OSError(errno.EXDEV, "another disk")]
)
def test_a_file_is_moved_once_it_is_closed_and_between_disks(tmp_path, monkeypatch, error):
    (path := Path(tmp_path, "file")).write_bytes(b"new")
    monkeypatch.setattr(atomic, "PATIENCE", 60)
    failing_once(monkeypatch, error)
    atomic.move(path, tmp_path / "target")
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {"target": b"new"}
