"""Which data the shipped models were made from: a digest of each source under DATA."""

import hashlib
from pathlib import Path

from digitize.ingest.names import sha256_of

MANIFEST = Path(__file__).with_name("manifest.tsv")
#: The files that training reads. No dev or test split is among them.
SOURCES = (
    "fonts/**/*.[ot]tf", "fonts/FONTS.tsv", "unseen-fonts/*.ttf", "text/*.txt", "text/*.words",
    "text/more/*.xz", "printed/train/*/*", "printed/train/*.parquet", "handwritten/*_train.*",
    "handwritten/strokes.npz", "handwritten/mnist.npz",
    "handwritten/nhcd_all.parquet", "handwritten/dongre_all.parquet",
)  # fmt: skip


def manifest_of(data: Path) -> list[str]:
    """A line for each source: its pattern, its count of files, and a digest of them all."""
    lines = []
    for pattern in SOURCES:
        paths = sorted(data.glob(pattern))
        listing = "".join(f"{sha256_of(p)}  {p.relative_to(data).as_posix()}\n" for p in paths)
        lines.append(f"{pattern}\t{len(paths)}\t{hashlib.sha256(listing.encode()).hexdigest()}")
    return lines


def differences(data: Path) -> list[str]:
    """The sources that are not as the manifest has them."""
    recorded = MANIFEST.read_text("utf-8").splitlines()
    return [line.partition("\t")[0] for line in manifest_of(data) if line not in recorded]
