"""Labelled images of single characters, from the kinds of files that people have them in."""

import io
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from digitize.arrays import Array
from digitize.errors import DigitizeError, UnreadableError
from digitize.ingest.documents import load_scan
from digitize.ingest.folders import find_files
from digitize.ingest.images import scan_of
from digitize.ingest.names import source_name

Examples = tuple[list[Array], list[str]]


def load_examples(path: Path) -> Examples:
    """From a folder for each class, a Parquet file of `image` and `label`, or a NumPy archive."""
    from_file = _from_npz if path.suffix == ".npz" else _from_parquet
    try:
        images, labels = (_from_folders if path.is_dir() else from_file)(path)
    except (OSError, KeyError, ValueError, TypeError, pa.ArrowException) as error:
        raise DigitizeError(f"{path} does not hold labelled images: {error}") from error
    return images, [unicodedata.normalize("NFC", str(label).strip()) for label in labels]


def _from_folders(folder: Path) -> Examples:
    images, labels = [], []
    for found in find_files(folder):
        label, nested, _ = found.name.partition("/")
        if nested and not found.ignored:
            try:
                images.append(load_scan(found.path).pixels)
            except UnreadableError as error:
                raise DigitizeError(f"{found.path}: {error}") from error
            labels.append(source_name(label))
    return images, labels


def _from_parquet(path: Path) -> Examples:
    table = pq.ParquetFile(path).read()
    if missing := {"image", "label"} - set(table.column_names):
        raise ValueError(f"it has no column {min(missing)}")
    if table["label"].null_count:
        raise ValueError("some rows have no label")
    # Hugging Face data sets keep the bytes in a struct.
    blobs = (
        cell["bytes"] if isinstance(cell, dict) else cell for cell in table["image"].to_pylist()
    )
    images = [scan_of(Image.open(io.BytesIO(blob))).pixels for blob in blobs]
    return images, table["label"].to_pylist()


def _from_npz(path: Path) -> Examples:
    with np.load(path) as archive:
        return list(archive["images"]), archive["labels"].tolist()
