"""A tagger: one LSTM reads each way, and a softmax at each word reads both."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from engine.training.epochs import Chooser, Vectors


class BiLstm(Chooser):
    def __init__(self, vectors: Sequence[Vectors], units: int, tags: int, dropout: float) -> None:
        super().__init__()
        width = sum(each.embedding_dim for each in vectors)
        self.vectors = nn.ModuleList(vectors)
        # Two LSTMs on padded batches are several times faster on a CPU than one that reads packed batches both ways.
        self.left_to_right, self.right_to_left = (nn.LSTM(width, units, batch_first=True) for _ in range(2))
        self.output = nn.Linear(2 * units, tags)
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor, is_word: Tensor) -> Tensor:
        """From (sentence, word, aspect) to (word, tag), with the sentences end to end."""
        x = self.dropout(torch.cat([vectors(ids[..., at]) for at, vectors in enumerate(self.vectors)], -1))
        places = torch.arange(ids.shape[1], device=ids.device)
        rows = torch.arange(len(ids), device=ids.device)[:, None]
        mirrored = torch.where(is_word, is_word.sum(1, keepdim=True) - 1 - places, places)
        both = [self.left_to_right(x)[0], self.right_to_left(x[rows, mirrored])[0][rows, mirrored]]
        scores: Tensor = self.output(self.dropout(torch.cat(both, -1)[is_word]))
        return scores
