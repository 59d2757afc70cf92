import os
import shutil
import subprocess
import sys

import pytest
from desks import served
from helpers import EXAMPLES, ROOT, run
from PIL import Image

import digitize


@pytest.fixture(scope="session", autouse=True)
def private_prefect(tmp_path_factory):
    """No test may touch the user's Prefect database or server."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(scope="session")
def notice():
    with Image.open(EXAMPLES / "notice.png") as image:
        return image.convert("L")


@pytest.fixture(scope="session")
def slips(notice):
    """Small, distinct pages: each is one line of the notice, with the text that it reads as."""
    (page,) = digitize.read(notice)
    crops = [
        notice.crop((b.left - 20, b.top - 4, b.right + 20, b.bottom + 4))
        for b in (line.box for line in page.lines[1:7])
    ]
    return [(crop, next(digitize.read(crop)).text) for crop in crops]


@pytest.fixture(scope="module")
def read(notice):
    return next(digitize.read(notice))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    out = tmp_path_factory.mktemp("desk") / "out"
    with served(out) as (_, address):
        yield out, address


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def examples_read(scans, out):
    for name in ("notice.png", "booklet.pdf"):
        shutil.copy(EXAMPLES / name, scans)
    run(scans, out)
    return out


@pytest.fixture(scope="session")
def installed_wheel(tmp_path_factory):
    """An environment in which `digitize` is a wheel, installed outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("digitize", "flows"):
        shutil.copytree(ROOT / name, folder / "source" / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "source")
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    alone = ["--no-deps", "--no-index"]
    subprocess.run(
        [*pip, "wheel", *alone, "--no-build-isolation", "-w", folder, folder / "source"], check=True
    )
    subprocess.run(
        [*pip, "install", *alone, "--target", folder / "site", *folder.glob("*.whl")], check=True
    )
    return {"PYTHONPATH": str(folder / "site")}
