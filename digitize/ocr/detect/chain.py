"""A chain: marks that stand side by side, and may be a line."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Chain:
    left: float
    right: float
    #: The usual height of its marks: the core, or somewhat more.
    size: float
    #: The middle of its ink, as a polynomial in x about `centre`.
    curve: list[float]
    centre: float
    in_picture: bool = False

    def middle(self, xs: Any) -> Any:
        xs = xs - self.centre
        return (self.curve[2] * xs + self.curve[1]) * xs + self.curve[0]

    def stretch_over(self, left: float, right: float) -> None:
        self.left, self.right = min(self.left, left), max(self.right, right)
