"""Turn examples of unequal length into tensors."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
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


def batches(
    examples: Sequence[T],
    size: int,
    length: Callable[[T], int],
    rng: Random,
    decisions: Callable[[T], int] = lambda _: 1,
) -> Iterator[list[T]]:
    """Shuffled batches without end. Examples of like length go together, so little work is spent on padding.

    Each batch has about as many `decisions` as `size` average examples. Otherwise a mean loss would make far more of
    a word in a short sentence than of one in a long sentence.
    """
    pool, budget = size * _BATCHES_SORTED_TOGETHER, size * sum(map(decisions, examples)) / max(len(examples), 1)
    while examples:
        shuffled = rng.sample(examples, len(examples))
        for start in range(0, len(shuffled), pool):
            ranked = sorted(shuffled[start : start + pool], key=length)
            placed = zip(ranked, accumulate(map(decisions, ranked), initial=0), strict=False)
            cuts = [[each for each, _ in cut] for _, cut in groupby(placed, lambda pair: pair[1] // budget)]
            yield from rng.sample(cuts, len(cuts))


def by_tokens(examples: Sequence[T], tokens: int, lengths: Callable[[T], tuple[int, ...]]) -> list[list[T]]:
    """In order of length, cut so that a batch holds about this many tokens on its longest side, padding included."""
    cuts: list[list[T]] = [[]]
    widest = 0
    for example in sorted(examples, key=lengths):
        if widest * len(cuts[-1]) >= tokens:
            cuts.append([])
            widest = 0
        cuts[-1].append(example)
        widest = max(widest, *lengths(example))
    return cuts
