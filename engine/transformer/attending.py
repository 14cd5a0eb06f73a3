"""Dot-product attention and linear projections, as kernels and as tables that other algorithms build on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, clean_product, softmax
from engine.core import Expr, Grid, Slip, Step, call, const, over, stated
from engine.core.expr import Operand
from engine.transformer.layered import Layered

ROLES = {"q": "query", "k": "key", "v": "value"}
STEPPED_QUERIES = 8
LARGE_SCORE = 30  # past this, the working takes off the row's maximum before exp


class Attention(NamedTuple):
    scores: Array  # (query, key)
    weights: Array  # (query, key)
    output: Array  # (query, value size)


def attention(q: Array, k: Array, v: Array, *, scaled: bool, causal: bool) -> Attention:
    scores = clean_product(q, k.T)
    if scaled:
        scores = scores / math.sqrt(q.shape[1])
    if causal:
        scores = np.where(np.tri(len(q), len(k)) > 0, scores, -np.inf)
    weights = softmax(scores)
    return Attention(scores, weights, clean_product(weights, v))


def project(x: Array, weights: Array, bias: Array) -> Array:
    """W·x + b for each row of x. `weights` is (out, in)."""
    return clean_product(x, weights.T, plus=bias)


@dataclass
class AttentionTables:
    """Scores, weights and outputs over queries, keys and values, each [position, dimension], with a run per head."""

    q: Layered
    k: Layered
    v: Layered
    runs: Sequence[Attention]
    scaled: bool
    causal: bool

    def __post_init__(self) -> None:
        (self.queries, self.size), (self.keys, value_size) = self.q.axes, self.v.axes
        pairs, table, runs = [self.queries, self.keys], self.q.layers.table, self.runs
        self.score = table(
            "score", pairs, [run.scores for run in runs], self.score_rule, about="how well query {0} matches key {1}"
        )
        self.weight = table(
            "weight",
            pairs,
            [run.weights for run in runs],
            self._weight_rule,
            about="the share of its attention that position {0} gives to {1}",
            shade="heat",
        )
        self.row_sum = table(
            "sum",
            [self.queries],
            [run.weights.sum(axis=1) for run in runs],
            lambda h, i: over("sum", "j", self.keys, lambda j: self.weight[h, i, j]),
            about="the weights of query {0} added up",
            heading="sum",
        )
        self.output = table(
            "y",
            [self.queries, value_size],
            [run.output for run in runs],
            lambda h, i, d: over("sum", "j", self.keys, lambda j: self.weight[h, i, j] * self.v[h, j, d]),
            about="entry {1} of the output at position {0}",
            heading="y{}",
        )

    def d_k(self, h: int) -> int:
        """Heads may differ in size."""
        return sum(self.q[h, 0, d].raw is not None for d in range(len(self.size)))

    def dot(self, h: int, i: int, j: int) -> Expr:
        return over("sum", "d", self.size, lambda d: self.q[h, i, d] * self.k[h, j, d], only=range(self.d_k(h)))

    def score_rule(self, h: int, i: int, j: int, divisor: Operand | None = None) -> Expr:
        if self.causal and j > i:
            return stated(-np.inf, "The causal mask hides later positions: exp(−∞) is 0")
        return self.unmasked(h, i, j) if divisor is None else self.dot(h, i, j) / divisor

    def unmasked(self, h: int, i: int, j: int) -> Expr:
        return self.dot(h, i, j) / call("sqrt", const(self.d_k(h), "d_k")) if self.scaled else self.dot(h, i, j)

    def _weight_rule(self, h: int, i: int, j: int) -> Expr:
        scores = self.runs[h].scores[i]
        largest = self.score[h, i, scores.argmax()]

        def raised(n: int) -> Expr:
            score = self.score[h, i, n]
            return call("exp", score - largest if abs(largest.number) > LARGE_SCORE else score)

        return raised(j) / over("sum", "j", self.keys, raised)

    def views(self, outputs: str = "outputs") -> list[Grid]:
        grid = self.q.layers.grid
        return [grid("scores", self.score), grid("weights", self.weight, self.row_sum), grid(outputs, self.output)]

    def steps(self) -> list[Step]:
        """A lone head, query by query."""
        rows = range(len(self.queries)) if len(self.queries) <= STEPPED_QUERIES else [None]
        steps = []
        for i in rows:
            who = "Each query" if i is None else f"The query of position {self.queries.labels[i]}"
            best = (0, i or 0, self.runs[0].weights[i or 0].argmax())
            met = "the keys up to its own. The mask gives the later ones −∞." if self.causal else "every key."
            steps += [
                Step(
                    f"{who} meets {met} A large dot product is a good match.",
                    self.score.part(0, i),
                    focus=self.score[best],
                ),
                Step(
                    "Softmax along the row turns scores into shares that sum to 1.",
                    self.weight.part(0, i),
                    self.row_sum.part(0, i),
                    focus=self.weight[best],
                ),
                Step("The output is the values, mixed in those shares.", self.output.part(0, i)),
            ]
        return steps

    def slips(self) -> list[Slip]:
        score, weight = self.score, self.weight

        def down_columns(h: int, i: int, j: int) -> Expr:
            return call("exp", score[h, i, j]) / over("sum", "i", self.queries, lambda n: call("exp", score[h, n, j]))

        def without_exp(h: int, i: int, j: int) -> Expr:
            return score[h, i, j] / over("sum", "j", self.keys, lambda n: score[h, i, n])

        return [
            Slip(
                "softmax-down-columns",
                "Softmax ran down a column. It runs along the row: one query, all keys.",
                weight.instead(down_columns),
            ),
            Slip(
                "raw-scores",
                "The raw scores were used as weights. Softmax comes first.",
                weight.misread(lambda *at: score[at], self.output),
            ),
            Slip(
                "no-exp",
                "The scores were divided by their sum without exp. Softmax exponentiates first.",
                weight.instead(without_exp),
            ),
            *self.scaling_slips(),
        ]

    def scaling_slips(self) -> list[Slip]:
        if not self.scaled:
            message = "That is right with scores divided by √d_k. Here they are not scaled."
            return [Slip("scaled", message, {"scaled": True}, "convention")]
        message = "That is right without scaling. Here scores are divided by √d_k."
        return [
            Slip("unscaled", message, {"scaled": False}, "convention"),
            Slip(
                "divided-by-dk",
                "The scores were divided by d_k. Divide by its square root, √d_k.",
                self.score.instead(lambda h, i, j: self.score_rule(h, i, j, self.d_k(h))),
            ),
        ]

    def givens(self) -> list[str]:
        score = f"A score is q·k / √d_k, with d_k = {len(self.size)}." if self.scaled else "A score is q·k, not scaled."
        return [score] + ["A causal mask hides later positions."] * self.causal
