"""Optimizer steps for any of the networks, on a CPU or a GPU."""

import torch
from torch import Tensor

#: Muon trains the matrices with at least this many rows and columns, and AdamW the rest.
LEAST_MATRIX = 32
WARM_STEPS = 200
#: The learning rate is level until this share of the steps is left, then falls to zero.
COOLING = 0.55


class Trainer:
    def __init__(self, network: torch.nn.Module) -> None:
        torch.set_flush_denormal(True)  # A sure network's gradients are that small, and slow.
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.half = self.device == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
        self.network = network.to(self.device).train()
        matrices = [p for p in network.parameters() if p.ndim == 2 and min(p.shape) >= LEAST_MATRIX]
        others = [p for p in network.parameters() if all(p is not m for m in matrices)]
        self.optimizers = [
            torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        ]

    def run(self, images: Tensor) -> Tensor:
        with torch.autocast(self.device, torch.bfloat16, enabled=self.half):
            return self.network(images.to(self.device))

    def learn(self, loss: Tensor, rate: float) -> float:
        self.network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        return loss.item()


def schedule(step: int, steps: int) -> float:
    return min(1, (step + 1) / min(WARM_STEPS, steps / 10), (steps - step) / (COOLING * steps))
