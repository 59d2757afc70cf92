"""usage: python benchmarks DATA [PART...]

Prints the tables of docs/benchmarks.md, which describes DATA. With no PART: errors and speed.
"""

import pkgutil
import sys
import tempfile
from pathlib import Path

from digitize.process import tune_memory, use_one_thread

PARTS = {
    "headline": ("errors", "speed", "adaptation"),
    "pages": ("layouts", "confidence", "language", "stages"),
    "characters": ("characters",),
    "scale": ("runs", "archive"),
    "interfaces": ("inputs", "interfaces", "words"),
    "recognizers": ("recognizers",),
}
MODULES = {part: module for module, parts in PARTS.items() for part in parts}

if len(sys.argv) < 2 or set(sys.argv[2:]) - set(MODULES):
    sys.exit(f"{__doc__}\nParts: {' '.join(MODULES)}")
use_one_thread()
tune_memory()
for part in sys.argv[2:] or ("errors", "speed"):
    with tempfile.TemporaryDirectory() as scratch:
        pkgutil.resolve_name(f"{MODULES[part]}:{part}")(Path(sys.argv[1]).absolute(), Path(scratch))
