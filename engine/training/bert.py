"""BERT with both pre-training heads. Modules are named as published, so the state dict is the published file's."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, gelu, linear, scaled_dot_product_attention

from engine.training.batches import IGNORED
from engine.training.network import Network

IS_NEXT, NOT_NEXT = 0, 1


@dataclass(frozen=True)
class BertConfig:
    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_attention_heads: int
    num_hidden_layers: int
    max_position_embeddings: int
    type_vocab_size: int = 2
    pad_token_id: int = 0
    hidden_dropout_prob: float = 0.0
    attention_probs_dropout_prob: float = 0.0
    layer_norm_eps: float = 1e-12
    initializer_range: float = 0.02


def _group(**members: nn.Module | nn.Parameter) -> Any:
    """A level of a published name."""
    group = nn.Module()
    for name, member in members.items():
        setattr(group, name, member)
    return group


class Bert(Network):
    Config = BertConfig
    described: ClassVar[dict[str, Any]] = {
        "model_type": "bert",
        "architectures": ["BertForPreTraining"],
        "hidden_act": "gelu",
    }

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.config = config
        width = config.hidden_size
        self.bert = _group(
            embeddings=_group(
                word_embeddings=nn.Embedding(config.vocab_size, width),
                position_embeddings=nn.Embedding(config.max_position_embeddings, width),
                token_type_embeddings=nn.Embedding(config.type_vocab_size, width),
                LayerNorm=nn.LayerNorm(width, config.layer_norm_eps),
            ),
            encoder=_group(layer=nn.ModuleList(self._block() for _ in range(config.num_hidden_layers))),
            pooler=_group(dense=nn.Linear(width, width)),
        )
        self.cls = _group(
            predictions=_group(transform=self._normed(width), bias=nn.Parameter(torch.zeros(config.vocab_size))),
            seq_relationship=nn.Linear(width, 2),
        )
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=config.initializer_range)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)

    def _normed(self, inputs: int) -> Any:
        width = self.config.hidden_size
        return _group(dense=nn.Linear(inputs, width), LayerNorm=nn.LayerNorm(width, self.config.layer_norm_eps))

    def _block(self) -> Any:
        width, inner = self.config.hidden_size, self.config.intermediate_size
        projections = _group(**{name: nn.Linear(width, width) for name in ("query", "key", "value")})
        return _group(
            attention=_group(self=projections, output=self._normed(width)),
            intermediate=_group(dense=nn.Linear(width, inner)),
            output=self._normed(inner),
        )

    def forward(self, ids: Tensor, segments: Tensor) -> list[Tensor]:
        """The embeddings, then each block's output: (batch, position, unit)."""
        tables = self.bert.embeddings
        summed = tables.word_embeddings(ids) + tables.token_type_embeddings(segments)
        layers = [self._dropped(tables.LayerNorm(summed + tables.position_embeddings.weight[: ids.shape[1]]))]
        visible = (ids != self.config.pad_token_id)[:, None, None]
        for block in self.bert.encoder.layer:
            attended = self._attended(block.attention.self, layers[-1], visible)
            states = self._added(block.attention.output, attended, layers[-1])
            layers.append(self._added(block.output, gelu(block.intermediate.dense(states)), states))
        return layers

    def word_logits(self, states: Tensor) -> Tensor:
        head = self.cls.predictions
        transformed = head.transform.LayerNorm(gelu(head.transform.dense(states)))
        return linear(transformed, self.bert.embeddings.word_embeddings.weight, head.bias)

    def next_logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.cls.seq_relationship(torch.tanh(self.bert.pooler.dense(states[:, 0])))
        return logits

    def loss(self, ids: Tensor, segments: Tensor, hidden: Tensor, relations: Tensor) -> Tensor:
        """`hidden` has the true piece where one is to be predicted. It and `relations` are IGNORED elsewhere."""
        states, asked, paired = self.forward(ids, segments)[-1], hidden != IGNORED, relations != IGNORED
        words = cross_entropy(self.word_logits(states[asked]), hidden[asked], reduction="sum")
        sentences = cross_entropy(self.next_logits(states), relations, reduction="sum")
        return words / asked.sum().clamp(min=1) + sentences / paired.sum().clamp(min=1)

    def _attended(self, projections: Any, states: Tensor, visible: Tensor) -> Tensor:
        q, k, v = (
            project(states).unflatten(-1, (self.config.num_attention_heads, -1)).transpose(1, 2)
            for project in (projections.query, projections.key, projections.value)
        )
        rate = self.config.attention_probs_dropout_prob * self.training
        return scaled_dot_product_attention(q, k, v, visible, rate).transpose(1, 2).flatten(2)

    def _added(self, output: Any, inner: Tensor, residual: Tensor) -> Tensor:
        normed: Tensor = output.LayerNorm(residual + self._dropped(output.dense(inner)))
        return normed

    def _dropped(self, states: Tensor) -> Tensor:
        return dropout(states, self.config.hidden_dropout_prob, self.training)


def masked(ids: Tensor, mask_id: int, ordinary: range, share: float = 0.15) -> tuple[Tensor, Tensor]:
    """The input and the targets. Of the chosen pieces, 80% are masked, 10% swapped at random and 10% left alone."""
    chosen = (torch.rand_like(ids, dtype=torch.float) < share) & (ids >= ordinary.start) & (ids < ordinary.stop)
    fate = torch.rand_like(ids, dtype=torch.float)
    swapped = torch.where(fate < 0.9, torch.randint_like(ids, ordinary.start, ordinary.stop), ids)
    return torch.where(chosen, torch.where(fate < 0.8, mask_id, swapped), ids), torch.where(chosen, ids, IGNORED)
