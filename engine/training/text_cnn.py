"""A convolutional classifier of text: filters of several widths, each pooled to its strongest match."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from engine.training.epochs import Chooser, Vectors


class TextCnn(Chooser):
    def __init__(
        self, vectors: Vectors, widths: Sequence[int], filters: int, padding: int, classes: int, dropout: float
    ) -> None:
        super().__init__()
        self.vectors = vectors
        self.filters = nn.ModuleList(nn.Conv1d(vectors.embedding_dim, filters, n, padding=padding) for n in widths)
        self.output = nn.Linear(filters * len(widths), classes)
        self.dropout, self.input_dropout = nn.Dropout(dropout), nn.Dropout(dropout / 2)

    def forward(self, ids: Tensor, is_word: Tensor) -> Tensor:
        """(text, class). Windows that only the batch's padding adds count as 0, so a text scores as it would alone."""
        x = (self.input_dropout(self.vectors(ids)) * is_word[..., None]).mT
        spare, pooled = (~is_word).sum(1, keepdim=True), []
        for filters in self.filters:
            maps = filters(x)
            is_own = torch.arange(maps.shape[2], device=ids.device) < maps.shape[2] - spare
            pooled.append((maps * is_own[:, None]).max(2).values.relu())
        scores: Tensor = self.output(self.dropout(torch.cat(pooled, 1)))
        return scores
