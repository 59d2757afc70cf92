import subprocess

from helpers import BIN, ROOT


def test_imports_go_one_way():
    done = subprocess.run(
        [BIN / "lint-imports", "--no-cache"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_few_modules_lie_loose():
    assert len(list((ROOT / "digitize").glob("[!_]*.py"))) <= 6
