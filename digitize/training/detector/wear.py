"""Bend and wear a batch of flat pages, as paper, cameras and scanners do."""

import math
import random
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional


class Dice:
    """Random numbers and fields, one for each page of a batch."""

    def __init__(self, count: int, size: int, device: torch.device) -> None:
        self.count, self.size, self.device = count, size, device
        self._numbers = iter(torch.rand(128, count, 1, 1, 1, device=device))

    def between(self, low: float, high: float) -> Tensor:
        return low + (high - low) * next(self._numbers)

    def chance(self, share: float) -> Tensor:
        return next(self._numbers) < share

    def sometimes(self, share: float, most: float, least: float = 0) -> Tensor:
        return self.chance(share) * self.between(least, most)

    def field(self, cells: int, mode: str = "bilinear") -> Tensor:
        coarse = torch.randn(self.count, 1, cells, cells, device=self.device)
        return functional.interpolate(coarse, (self.size, self.size), mode=mode, align_corners=True)


def places(dice: Dice, side: int) -> tuple[Tensor, Tensor]:
    """Where on the flat page each pixel of a crop lies: skew, perspective, curl and cockle."""
    steps = (torch.arange(dice.size, device=dice.device) + 0.5) / dice.size * 2 - 1
    x, y, photo = steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1), dice.chance(0.3)
    depth = 1 + photo * (dice.between(-0.1, 0.1) * x + dice.between(-0.1, 0.1) * y)
    spine = (x * dice.between(-1, 1).sign() - dice.between(-0.4, 0.7)).clamp(min=0) ** 2
    curl = dice.sometimes(0.25, 0.16, -0.16) * spine * (1 + dice.between(-0.9, 0.9) * y)
    wave = photo * dice.between(0, 0.03) * dice.field(4, "bicubic")
    wave += dice.sometimes(0.3, 0.004) * dice.field(16)
    x, y = (x + dice.sometimes(0.3, 0.06, -0.06) * y) / depth, y / depth + curl + wave
    angle = dice.sometimes(0.6, 0.03, -0.03) + dice.sometimes(0.2, 0.27, -0.27)
    reach, spare = dice.between(-0.2, 0.1).exp() * dice.size / 2, (side - dice.size) / 2
    return (
        side / 2 + dice.between(-spare, spare) + reach * (angle.cos() * x - angle.sin() * y),
        side / 2 + dice.between(-spare, spare) + reach * (angle.sin() * x + angle.cos() * y),
    )


def worn(dice: Dice, dark: Tensor, plain: Tensor) -> tuple[Tensor, Tensor]:
    """The grey page, 0 to 1, and whether it is a negative. Only `plain` pages are thresholded."""
    patches, grain = dice.field(12), torch.randn_like(dark)
    through = dice.sometimes(0.4, 0.5, 0.05) * _reverse_side(dice, dark, patches)
    grey = (1 - _printed(dice, dark, plain, patches, grain)) * (1 - through)
    strength = 1 - dice.sometimes(0.5, 0.45) - dice.sometimes(0.12, 0.35)
    grey = (1 - strength * (1 - grey)) * _lighting(dice)
    noise = (dice.sometimes(0.5, 0.04) + dice.sometimes(0.05, 0.12)) * grain
    grey = grey + strength * (noise + dice.sometimes(0.3, 0.03) * dice.field(dice.size // 4))
    negative = dice.chance(0.05)
    grey = _jpeg(torch.where(negative, 1 - grey, grey), dice.sometimes(0.3, 0.07) * strength)
    return grey.clamp(0, 1), negative


def _printed(dice: Dice, dark: Tensor, plain: Tensor, patches: Tensor, grain: Tensor) -> Tensor:
    soft = _blur(dark)
    dark = dark.lerp(soft, dice.sometimes(0.55, 1, -0.6)).clamp(0, 1)
    dark = dark.lerp(_blur(soft), dice.sometimes(0.08, 0.6))
    dark = (dark * (1 + plain * dice.sometimes(0.4, 0.8))).clamp(0, 1)
    cut = dice.between(0.22, 0.42) + dice.between(0, 0.07) * grain
    hard = ((dark - cut) * dice.between(4, 20) + 0.5).clamp(0, 1).maximum(0.3 * dark)
    dark = torch.where(plain & dice.chance(0.1), hard, dark)
    fading = dice.sometimes(0.3, 0.45) * (patches + 0.5)
    fading += dice.sometimes(0.25, 0.35) * (dice.field(dice.size // 3) + 0.5)
    return dark * (1 - fading).clamp(0.25, 1)


def _reverse_side(dice: Dice, dark: Tensor, patches: Tensor) -> Tensor:
    """What shows through: another page, or print of the same size and nearly in register."""
    same = dark.roll(random.choice((0, 0, 1, 2, -2, 5, 40)), 2)
    back = torch.where(dice.chance(0.35), dark.roll(1, 0), same).flip(3)
    back = back.lerp(_blur(back), dice.between(0.1, 1.5).clamp(max=1))
    back = back.lerp(_blur(back), dice.sometimes(0.4, 1))
    return back * (1 + 0.3 * patches.flip(2)).clamp(0, 1.2)


def _lighting(dice: Dice) -> Tensor:
    """Stains, the shadow of a binding, and uneven or dim light."""
    stains = dice.field(7, "bicubic") + 0.15 * dice.field(60) - dice.between(0.3, 1.5)
    stains = 1 - dice.sometimes(0.2, 0.45) * (stains * dice.between(1, 12)).clamp(0, 1)
    across = torch.linspace(0, 1, dice.size, device=dice.device)
    binding = (-abs(across - dice.between(-0.05, 1.05)) / dice.between(0.01, 0.15)).exp()
    uneven = (1 - dice.sometimes(0.4, 0.25) * (dice.field(3) + 1)).clamp(0.3, 1)
    return (
        stains
        * uneven
        * ((1 - dice.sometimes(0.15, 0.8) * binding) * (1 - dice.sometimes(0.6, 0.3)))
    )


def _blur(image: Tensor) -> Tensor:
    # Several times as fast as pooling, on a CPU.
    image = functional.pad(image, (1, 1, 1, 1), "replicate")
    image = image[..., :-2] + image[..., 1:-1] + image[..., 2:]
    return (image[..., :-2, :] + image[..., 1:-1, :] + image[..., 2:, :]) / 9


@cache
def _cosines(device: torch.device) -> tuple[Tensor, Tensor]:
    n = torch.arange(8.0, device=device)
    basis = torch.cos((2 * n + 1) * n[:, None] * math.pi / 16) / 2
    basis[0] /= math.sqrt(2)
    return torch.kron(basis, basis), (1 + 0.6 * (n + n[:, None])).flatten()


def _jpeg(grey: Tensor, coarseness: Tensor) -> Tensor:
    basis, steps = _cosines(grey.device)
    steps = steps * (coarseness + 1e-4)
    blocks = functional.pixel_unshuffle(grey, 8).permute(0, 2, 3, 1) @ basis.T
    blocks = ((blocks / steps).round() * steps) @ basis
    return functional.pixel_shuffle(blocks.permute(0, 3, 1, 2), 8)
