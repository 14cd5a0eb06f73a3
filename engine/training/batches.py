"""Turn examples of unequal length into tensors."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TypeVar

import torch
from torch import Tensor

T = TypeVar("T")
IGNORED = -100  # the target that torch's cross entropy skips
_BATCHES_SORTED_TOGETHER = 50


def padded(rows: Sequence[Sequence[int]], fill: int = 0) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows])


def batches(examples: Sequence[T], size: int, length: Callable[[T], int], rng: Random) -> Iterator[list[T]]:
    """Shuffled batches without end. Examples of like length go together, so little work is spent on padding."""
    pool = size * _BATCHES_SORTED_TOGETHER
    while examples:
        shuffled = rng.sample(examples, len(examples))
        for start in range(0, len(shuffled), pool):
            ranked = sorted(shuffled[start : start + pool], key=length)
            cuts = [ranked[at : at + size] for at in range(0, len(ranked), size)]
            yield from rng.sample(cuts, len(cuts))
