"""GPT-2. Modules are named as published, so the state dict is the published file's."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, gelu, linear, scaled_dot_product_attention

from engine.training.network import Network


@dataclass(frozen=True)
class GptConfig:
    vocab_size: int
    n_embd: int
    n_head: int
    n_layer: int
    n_positions: int
    bos_token_id: int
    eos_token_id: int
    embd_pdrop: float = 0.0
    attn_pdrop: float = 0.0
    resid_pdrop: float = 0.0
    layer_norm_epsilon: float = 1e-5
    initializer_range: float = 0.02


class _Dense(nn.Module):
    """GPT-2 stores a weight as (inputs, outputs), the transpose of torch's."""

    def __init__(self, inputs: int, outputs: int, spread: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * spread)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, states: Tensor) -> Tensor:
        return linear(states, self.weight.T, self.bias)


class _Block(nn.Module):
    def __init__(self, config: GptConfig) -> None:
        super().__init__()
        self.config = config
        width, spread = config.n_embd, config.initializer_range
        residual = spread / (2 * config.n_layer) ** 0.5
        self.ln_1 = nn.LayerNorm(width, config.layer_norm_epsilon)
        self.attn = nn.ModuleDict(
            {"c_attn": _Dense(width, 3 * width, spread), "c_proj": _Dense(width, width, residual)}
        )
        self.ln_2 = nn.LayerNorm(width, config.layer_norm_epsilon)
        self.mlp = nn.ModuleDict(
            {"c_fc": _Dense(width, 4 * width, spread), "c_proj": _Dense(4 * width, width, residual)}
        )

    def forward(self, states: Tensor) -> Tensor:
        config = self.config
        q, k, v = self.attn["c_attn"](self.ln_1(states)).unflatten(-1, (3, config.n_head, -1)).permute(2, 0, 3, 1, 4)
        heads = scaled_dot_product_attention(q, k, v, dropout_p=config.attn_pdrop * self.training, is_causal=True)
        attended = self.attn["c_proj"](heads.transpose(1, 2).flatten(2))
        states = states + dropout(attended, config.resid_pdrop, self.training)
        inner = gelu(self.mlp["c_fc"](self.ln_2(states)), approximate="tanh")
        return states + dropout(self.mlp["c_proj"](inner), config.resid_pdrop, self.training)


class Gpt(Network):
    Config = GptConfig
    described: ClassVar[dict[str, Any]] = {
        "model_type": "gpt2",
        "architectures": ["GPT2LMHeadModel"],
        "activation_function": "gelu_new",
    }

    def __init__(self, config: GptConfig) -> None:
        super().__init__()
        self.config = config
        self.wte = nn.Embedding(config.vocab_size, config.n_embd)
        self.wpe = nn.Embedding(config.n_positions, config.n_embd)
        self.h = nn.ModuleList(_Block(config) for _ in range(config.n_layer))
        self.ln_f = nn.LayerNorm(config.n_embd, config.layer_norm_epsilon)
        for embedding in (self.wte, self.wpe):
            nn.init.normal_(embedding.weight, std=config.initializer_range)

    def forward(self, ids: Tensor) -> Tensor:
        """The logits of the token after each position: (batch, position, token)."""
        return linear(self.states(ids), self.wte.weight)

    def states(self, ids: Tensor) -> Tensor:
        states = dropout(self.wte(ids) + self.wpe.weight[: ids.shape[1]], self.config.embd_pdrop, self.training)
        for block in self.h:
            states = block(states)
        normed: Tensor = self.ln_f(states)
        return normed

    def loss(self, ids: Tensor, following: Tensor) -> Tensor:
        return cross_entropy(self.forward(ids).flatten(0, 1), following.flatten())
