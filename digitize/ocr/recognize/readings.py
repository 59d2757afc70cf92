"""What a recognizer makes of a strip: words that know their place on the sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Protocol

from digitize.ocr.detect.track import Track
from digitize.ocr.prepare.frame import Frame
from digitize.ocr.recognize.strips import Strip, cut_strips


class Akshara(NamedTuple):
    text: str
    confidence: float
    left: float
    top: float
    right: float
    bottom: float
    angle: float = 0.0
    #: A footnote's mark or an exponent.
    raised: bool = False


class ReadWord(NamedTuple):
    aksharas: list[Akshara]
    confidence: float
    #: Its other readings, likeliest first.
    alternatives: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "".join([akshara.text for akshara in self.aksharas])

    @property
    def left(self) -> float:
        return self.aksharas[0].left

    @property
    def right(self) -> float:
        return self.aksharas[-1].right


@dataclass(frozen=True)
class Reading:
    strip: Strip
    words: list[ReadWord]
    handwritten: bool = False

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @cached_property
    def chances(self) -> list[float]:
        return [akshara.confidence for word in self.words for akshara in word.aksharas]

    @cached_property
    def confidence(self) -> float:
        """The mean over its aksharas."""
        return fmean(self.chances or [0])

    @property
    def track(self) -> Track:
        return self.strip.track


class Recognizer(Protocol):
    def read(self, strips: Sequence[Strip]) -> list[Reading]: ...


def read_tracks(recognizer: Recognizer, frame: Frame, tracks: list[Track]) -> list[Reading]:
    return recognizer.read(cut_strips(frame, tracks))
