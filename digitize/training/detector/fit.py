"""Train the detector's network. A run that is stopped goes on from its checkpoint."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from digitize.arrays import Array
from digitize.atomic import replacing
from digitize.networks.trainer import LEAST_MATRIX, schedule
from digitize.training.detector.network import DetectorNetwork
from digitize.training.detector.pages import training_page
from digitize.training.detector.stock import Stock
from digitize.training.detector.targets import examples, losses

CHECKPOINT = "detector.pt"
#: Steps between checkpoints.
SAVE_EVERY = 250
#: Each flat page is bent and worn afresh about this many times.
USES = 3
#: A batch is drawn from the pages of the last so many steps.
POOL_STEPS = 150
#: For this last share of the steps, batch norm uses its running statistics, as it will in use.
SETTLED_SHARE = 0.3


@dataclass(frozen=True)
class Plan:
    steps: int
    batch: int
    #: The side of a crop, in pixels.
    crop: int
    rate: float
    #: Processes that lay out pages. With none, the training process does.
    workers: int = 0


@dataclass
class _Pages(Dataset):  # type: ignore[type-arg,unused-ignore]
    stock: Stock

    def __getitem__(self, seed: int) -> tuple[Array, Array]:
        return training_page(self.stock, seed)


def train(work: Path, plan: Plan, start: Path | None) -> Iterator[tuple[int, dict[str, float]]]:
    """From scratch or a model's weights. Gives the step and mean losses at each checkpoint."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    half = device == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    torch.set_flush_denormal(True)  # Gradients that small are slow on a CPU.
    torch.manual_seed(0)
    network = DetectorNetwork().to(device, memory_format=torch.channels_last)
    if start:
        network.load(start)
    optimizer, first = _Optimizer(network), 0
    parts = network, optimizer.muon, optimizer.adam
    if (work / CHECKPOINT).exists():
        first, *states = torch.load(work / CHECKPOINT, device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    totals: Counter[str] = Counter()
    for step, pages, labels in _batches(Stock.load(work), plan, first, device):
        network.train(step < (1 - SETTLED_SHARE) * plan.steps)
        cells, wanted = examples(pages, labels, plan.crop)
        with torch.autocast(device, torch.bfloat16, enabled=half):
            outputs = network(cells)
        each = losses(outputs, wanted)
        optimizer.learn(
            torch.stack(list(each.values())).sum(), plan.rate * schedule(step, plan.steps)
        )
        totals.update({name: loss.detach() for name, loss in each.items()})
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == plan.steps:
            with replacing(work / CHECKPOINT) as temporary:
                torch.save([step + 1, *(part.state_dict() for part in parts)], temporary)
            count = step % SAVE_EVERY + 1
            yield step + 1, {name: float(total) / count for name, total in totals.items()}
            totals.clear()


def _batches(
    stock: Stock, plan: Plan, first: int, device: str
) -> Iterator[tuple[int, Tensor, Tensor]]:
    """Each step's pages and its random numbers depend on its number alone."""
    fresh = -(-plan.batch // USES)
    pooled = fresh * min(POOL_STEPS, plan.steps)
    seeds = range(first * fresh, plan.steps * fresh + pooled)
    made = iter(DataLoader(_Pages(stock), None, sampler=seeds, num_workers=plan.workers))
    pool: list[list[Tensor]] = []
    for step in range(first, plan.steps):
        del pool[:fresh]
        while len(pool) < pooled:
            pool.append([part.to(device) for part in next(made)])
        random.seed(step)
        torch.manual_seed(step)
        pages, labels = zip(*random.choices(pool, k=plan.batch), strict=True)
        yield step, torch.stack(pages), torch.stack(labels)


class _Optimizer:
    """Muon for the kernels, as matrices that share their memory, and AdamW for the rest."""

    def __init__(self, network: DetectorNetwork) -> None:
        self._network, parameters = network, list(network.parameters())
        self._kernels = [p for p in parameters if p.ndim == 4 and len(p) >= LEAST_MATRIX]
        self._matrices = [_as_matrix(kernel.detach()) for kernel in self._kernels]
        others = [p for p in parameters if p.ndim != 4 or len(p) < LEAST_MATRIX]
        self.muon = torch.optim.Muon(
            self._matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"
        )
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def learn(self, loss: Tensor, rate: float) -> None:
        self._network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 2.0)
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        for optimizer in (self.muon, self.adam):
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
