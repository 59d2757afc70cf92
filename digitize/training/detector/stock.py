"""What training pages are made from, prepared once."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import skimage
import sklearn

from digitize.arrays import Array
from digitize.atomic import replacing
from digitize.training.detector.font import Type

#: The kinds of type, and how often each is used.
KINDS = {"print": 0.62, "mixed": 0.09, "latin": 0.18, "hand": 0.11}
#: The sample photographs of scikit-image and scikit-learn that show no text.
PHOTOS = """astronaut brick camera cell chelsea china clock_motion coffee coins flower grass gravel
horse hubble_deep_field ihc moon motorcycle_left retina rocket"""
LONGEST_PHOTO = 640


class RealPage(NamedTuple):
    #: The straightened page, as a JPEG file.
    image: Array
    #: A PNG file that is 1 where its truth is unknown.
    doubts: Array
    #: Rows of left, right, core, and evenly spaced ys of the header line.
    lines: Array


class RealWord(NamedTuple):
    image: Array
    left: float
    right: float
    header: float
    core: float


@dataclass(frozen=True)
class Stock:
    types: dict[str, list[Type]]
    ornaments: list[Array]
    photos: list[Array]
    pages: list[RealPage]
    words: list[RealWord]

    def save(self, work: Path) -> None:
        with replacing(work / "stock.pickle") as temporary:
            temporary.write_bytes(pickle.dumps(self))

    @staticmethod
    def load(work: Path) -> "Stock":
        return pickle.loads((work / "stock.pickle").read_bytes())


def sample_photos() -> list[Array]:
    folders = Path(skimage.__file__).parent / "data", Path(sklearn.__file__).parent / "datasets"
    paths = (p for folder in folders for p in folder.rglob("*g") if p.stem in PHOTOS.split())
    photos = []
    for path in sorted(paths):
        photo = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        scale = min(1, LONGEST_PHOTO / max(photo.shape))
        photos.append(cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return photos
