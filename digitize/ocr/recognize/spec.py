"""What a line model's file says about its network. The defaults are those of format version 1."""

from dataclasses import asdict, dataclass, field
from typing import Any

from digitize.networks.modelfile import ModelFile
from digitize.ocr import strip

LINE_METHOD = "hog-line"


@dataclass(frozen=True)
class Geometry:
    """The strips that the network expects, in pixels."""

    height: int = 40
    #: The row of the header line's middle.
    header: int = 12
    #: Rows from the header line to the baseline.
    core: int = 16
    #: Columns for each row of its output.
    step: int = 2
    #: Print is narrowed to this share of its width, and the network's work with it.
    squeeze: float = 1.0

    @property
    def across(self) -> float:
        """Its columns for each of a strip's."""
        return self.squeeze * self.core / strip.CORE


@dataclass(frozen=True)
class Decoding:
    #: A label less likely than this at a step is not considered there.
    least_chance: float = 0.025
    #: The language model's weight against the image's.
    language_weight: float = 0.45
    #: Paid for each label, since the language model would otherwise favour leaving labels out.
    label_bonus: float = 3.0


@dataclass(frozen=True)
class Calibration:
    """A word's confidence is exp(-cost). These weigh the parts of that cost."""

    #: For each nat by which the decoder doubts its letters.
    letters: float = 1.0
    #: The same for its digits, which no language model checks.
    digits: float = 1.0
    #: For each label.
    label: float = 0.0015
    #: For each label, times the mean doubt of its line: the network is too sure in a hard line.
    line: float = 0.2
    #: Likewise, times the square of that doubt.
    line_squared: float = 12.0


@dataclass(frozen=True)
class LineSpec:
    #: One character for each of the network's outputs.
    alphabet: str
    geometry: Geometry = field(default_factory=Geometry)
    decoding: Decoding = field(default_factory=Decoding)
    calibration: Calibration = field(default_factory=Calibration)
    #: The name of its language model, among the shipped parts.
    language: str | None = "language"
    #: The name of the part that reads its handwriting. If it has one, the network has one more
    #: output: the chance that a step is handwritten.
    handwriting: str | None = None
    #: How it was made: its size, seed, steps and data.
    training: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, file: ModelFile) -> "LineSpec":
        groups = {"geometry": Geometry, "decoding": Decoding, "calibration": Calibration}
        try:
            parts = {name: kind(**file.settings.get(name, {})) for name, kind in groups.items()}
            spec = cls(**file.settings | parts)
        except (TypeError, AttributeError) as error:
            raise file.damaged(error) from error
        if not isinstance(spec.alphabet, str) or not spec.alphabet.startswith("\0 "):
            raise file.damaged("its alphabet does not begin with the blank and the space")
        return spec

    def settings(self) -> dict[str, Any]:
        return asdict(self)
