"""From flat pages and their labels to the network's input, what it should give, and its loss."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from digitize.ocr.detect import channels
from digitize.training.detector.labels import CORE_UNIT, Y_UNIT, Flag
from digitize.training.detector.wear import Dice, places, worn


class Targets(NamedTuple):
    """Each at half the crop's size."""

    band: Tensor
    #: How much the band's error counts.
    weight: Tensor
    offset: Tensor
    log_core: Tensor
    #: The channels from PICTURE on.
    masks: Tensor
    #: 1 where the lines are known.
    sure: Tensor
    #: 1 where pictures and rules are known too.
    made_up: Tensor


def examples(pages: Tensor, labels: Tensor, size: int) -> tuple[Tensor, Targets]:
    """A worn crop of each page, in cells, and its targets."""
    side, dice = pages.shape[-1], Dice(len(pages), size, pages.device)
    x, y = places(dice, side)
    dark = _sampled(1 - pages[:, None] / 255, x / side, y / side, "bicubic").clamp(0, 1)
    plain = (labels[:, 2] < Flag.TINTED).flatten(1).all(1).view(-1, 1, 1, 1)
    grey, negative = worn(dice, dark, plain)
    cells = functional.pixel_unshuffle(grey * 2 - 1, channels.CELL)

    down, along = y[..., 1::2, ::2] - y[..., ::2, ::2], y[..., ::2, 1::2] - y[..., ::2, ::2]
    x, y = functional.avg_pool2d(x, 2), functional.avg_pool2d(y, 2)
    header, core, flags = _sampled(labels.float(), x / side, y / side, "nearest").split(1, 1)
    text, core, flags = core > 0, (core / CORE_UNIT).clamp(min=1), flags.int()
    offset = (y - header / Y_UNIT) / core - 0.5
    core = core / torch.hypot(down, along).clamp(min=0.2)
    band = text * ((core / 4).clamp(min=1.25) - offset.abs() * core + 0.5).clamp(0, 1)
    has = {flag: (flags & flag.value) > 0 for flag in Flag}
    turns, sure = flags // Flag.TURN.value % 4, ~has[Flag.DOUBT]
    masks = [has[Flag.PICTURE], has[Flag.LEVEL_RULE], has[Flag.UPRIGHT_RULE]]
    masks += [has[Flag.LIGHT] ^ negative, turns == 1, turns == 2, turns == 3]
    return cells.contiguous(memory_format=torch.channels_last), Targets(
        band,
        (sure & (turns != 2)) * (1 + 2.0 * has[Flag.SHORT]) * (1 + 0.5 * band),
        offset * text,
        (core / channels.USUAL_CORE).log() * text,
        torch.cat(masks, 1).float(),
        sure.float(),
        (~has[Flag.REAL]).float(),
    )


def losses(outputs: Tensor, wanted: Targets) -> dict[str, Tensor]:
    """Weighted, so that they can be summed."""
    outputs, entropy = outputs.float().contiguous(), functional.binary_cross_entropy_with_logits
    band = functional.pixel_shuffle(outputs[:, channels.BAND], 2)
    offset = functional.pixel_shuffle(outputs[:, channels.OFFSET], 2) / channels.OFFSET_GAIN
    log_core = outputs[:, channels.LOG_CORE, None] / channels.CORE_GAIN
    inside = wanted.band * wanted.weight
    covered, sure, made_up, cores = (
        functional.avg_pool2d(x, 2)
        for x in (inside, wanted.sure, wanted.made_up, wanted.log_core * inside)
    )
    masks = functional.max_pool2d(wanted.masks, 2)
    errors = entropy(outputs[:, channels.PICTURE :], masks, reduction="none")
    picture, rules, light, turned = errors.split([1, 2, 1, 3], 1)
    return {
        "band": 4 * (entropy(band, wanted.band, reduction="none") * wanted.weight).mean(),
        "offset": 2 * _mean(_distance(offset, wanted.offset), inside),
        "core": 1.5 * _mean(_distance(log_core, cores / (covered + 1e-6)), covered),
        "picture": 0.6 * (picture * made_up).mean(),
        "rules": 4 * (rules * made_up).mean(),
        "light": 0.3 * _mean(light, covered + 0.02 * made_up),
        "turned": 3 * (turned * sure * (1 + masks[:, -3:])).mean(),
    }


def _sampled(images: Tensor, x: Tensor, y: Tensor, mode: str) -> Tensor:
    grid = torch.stack([x[:, 0], y[:, 0]], -1) * 2 - 1
    return functional.grid_sample(images, grid, mode, align_corners=False)


def _distance(given: Tensor, wanted: Tensor) -> Tensor:
    return functional.smooth_l1_loss(given, wanted, reduction="none", beta=0.03)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    # The constant keeps a crop with one short word from counting as much as a full one.
    return (values * weights).sum() / (weights.sum() + 100)
