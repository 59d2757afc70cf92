"""usage: python benchmarks DATA [PART...]

Prints the tables of docs/benchmarks.md, which describes DATA. With no PART: errors and speed.
"""

import compileall
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from measure import DIGITIZE, cost_of

from digitize.batch.process import tune_memory, use_one_thread

PARTS = {
    "headline": ("errors", "speed", "other_books"),
    "reading": ("scholarly", "unseen", "confidence", "language", "handwriting", "adaptation"),
    "interfaces": ("inputs", "interfaces", "words"),
    "recognizers": ("recognizers",),
    "scale": ("runs", "limits", "feeding"),
    "archive": ("archive",),
    "exports": ("exports",),
    "files": ("decoding", "own_text", "copying"),
    "detection": ("spoiled", "invented", "finding"),
    "structure": ("layouts", "regions", "languages"),
    "proofreading": ("desk",),
    "forms": ("forms",),
    "characters": ("characters",),
}
MODULES = {part: module for module, parts in PARTS.items() for part in parts}

if len(sys.argv) < 2 or set(sys.argv[2:]) - set(MODULES):
    sys.exit(f"{__doc__}\nParts: {' '.join(MODULES)}")
use_one_thread()
tune_memory()
# As pip does for an installed package. Without it, each process may compile every module anew.
for package in ("digitize", "flows"):
    compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
with tempfile.TemporaryDirectory() as home:
    # Prefect gets a history of its own, whose database the first run makes.
    os.environ["PREFECT_HOME"] = home
    cost_of(DIGITIZE, "run", Path(__file__).parents[1] / "examples", Path(home, "out"))
    for part in sys.argv[2:] or ("errors", "speed"):
        with tempfile.TemporaryDirectory() as scratch:
            measure = pkgutil.resolve_name(f"{MODULES[part]}:{part}")
            measure(Path(sys.argv[1]).absolute(), Path(scratch))
