import tomllib

from helpers import ROOT


def test_every_package_is_listed_for_the_wheel():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    folders = [path.parent.relative_to(ROOT) for path in (ROOT / "digitize").rglob("__init__.py")]
    found = {".".join(folder.parts) for folder in folders} | {"digitize.flows"}
    assert set(settings["tool"]["setuptools"]["packages"]) == found
