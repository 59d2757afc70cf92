"""Labelled strips, and the shard files that hold them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import feather

from digitize.arrays import Array
from digitize.atomic import replacing
from digitize.ocr import strip


class Sample(NamedTuple):
    image: Array
    text: str
    handwritten: bool = False


def save(path: Path, samples: Sequence[Sample]) -> None:
    images = pa.array([sample.image.tobytes() for sample in samples], pa.large_binary())
    table = pa.table({"image": images, "text": [sample.text for sample in samples]})
    with replacing(path) as temporary:
        feather.write_feather(table, temporary, compression="uncompressed")


class Shard:
    """A file of samples, mapped and not loaded, so that there can be more than memory holds."""

    def __init__(self, path: Path) -> None:
        table = feather.read_table(path, memory_map=True)
        self.images, self.texts = table["image"], table["text"]

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> Sample:
        image = np.frombuffer(self.images[index].as_py(), np.uint8).reshape(strip.HEIGHT, -1)
        return Sample(image, self.texts[index].as_py())
