import os

import pytest

from digitize.store.secret import kept_secret


def test_a_secret_is_kept_and_private(tmp_path):
    login = kept_secret(path := tmp_path / "secret", "digitize:")
    assert login.startswith("digitize:")
    assert (kept_secret(path, "digitize:"), path.stat().st_mode & 0o777) == (login, 0o600)
    path.write_text("\ufeffdigitize:of-0_2\r\n", "utf-8")
    assert kept_secret(path, "digitize:") == "digitize:of-0_2"


@pytest.mark.parametrize("harm", ["readable", "another's", "empty", "garbled"])
def test_a_secret_that_cannot_be_trusted_is_replaced(tmp_path, monkeypatch, harm):
    first = kept_secret(path := tmp_path / "secret")
    if harm == "readable":
        path.chmod(0o644)
    elif harm == "another's":
        monkeypatch.setattr(os, "getuid", lambda: path.stat().st_uid + 1)
    else:
        path.write_bytes(b"\xff/" * (harm == "garbled"))
    second = kept_secret(path)
    assert (second != first, len(second), first in path.read_text()) == (True, 32, False)
