"""One training loop for every network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.optim import Optimizer


@dataclass(frozen=True)
class Schedule:
    """The learning rate climbs for the warm-up's share of the steps, then falls in a line to zero."""

    steps: int
    peak_rate: float
    warm_up: float = 0.05
    weight_decay: float = 0.01

    def shortened(self, share: float) -> "Schedule":
        return replace(self, steps=max(1, round(self.steps * share)))

    def rate(self, step: int) -> float:
        return self.rate_at((step + 0.5) / self.steps)

    def rate_at(self, done: float) -> float:
        """When this share of the run is over."""
        return self.peak_rate * min(done / self.warm_up, max(1 - done, 0) / (1 - self.warm_up))


def adam(network: nn.Module, schedule: Schedule) -> Optimizer:
    return torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)


def update(network: nn.Module, next_loss: Callable[[], Tensor], optimizer: Optimizer, rate: float) -> float:
    """One step on the next batch. Gives its loss."""
    network.train()
    optimizer.param_groups[0]["lr"] = rate
    optimizer.zero_grad()
    loss = next_loss()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=not loss.is_mps)
    optimizer.step()
    return loss.item()


def fit(network: nn.Module, next_loss: Callable[[], Tensor], schedule: Schedule) -> Iterator[float]:
    """Yield the loss after each step, so that the caller can report, pause or stop."""
    optimizer = adam(network, schedule)
    for step in range(schedule.steps):
        yield update(network, next_loss, optimizer, schedule.rate(step))
