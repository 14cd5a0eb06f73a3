"""Dot-product attention and linear projections, as kernels and as tables that other algorithms build on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, clean_product, softmax
from engine.core import Expr, Grid, Slip, Step, Table, call, const, instead, misread, over, stated
from engine.core.expr import Operand

STEPPED_QUERIES = 8
LARGE_SCORE = 30  # past this, the working takes off the row's maximum before exp


class Attention(NamedTuple):
    scores: Array  # (query, key)
    weights: Array  # (query, key)
    output: Array  # (query, value size)


def attention(q: Array, k: Array, v: Array, *, scaled: bool, causal: bool) -> Attention:
    scores = clean_product(q, k.T)
    if scaled:
        scores = scores / np.sqrt(q.shape[1])
    if causal:
        scores = np.where(np.tri(len(q), len(k)) > 0, scores, -np.inf)
    weights = softmax(scores)
    return Attention(scores, weights, clean_product(weights, v))


def project(x: Array, weights: Array, bias: Array) -> Array:
    """W·x + b for each row of x. `weights` is (out, in)."""
    return clean_product(x, weights.T, plus=bias)


@dataclass
class AttentionTables:
    """Scores, weights and outputs over tables of queries, keys and values, each [position, dimension]."""

    q: Table
    k: Table
    v: Table
    run: Attention
    scaled: bool
    causal: bool

    def __post_init__(self) -> None:
        (self.queries, self.size), (self.keys, value_size) = self.q.axes, self.v.axes
        pairs = [self.queries, self.keys]
        self.score = Table("score", pairs, self.run.scores, self.score_rule, about="how well query {0} matches key {1}")
        self.weight = Table(
            "weight",
            pairs,
            self.run.weights,
            self._weight_rule,
            about="the share of its attention that position {0} gives to {1}",
            shade="heat",
        )
        self.row_sum = Table(
            "sum",
            [self.queries],
            self.run.weights.sum(axis=1),
            lambda i: over("sum", "j", self.keys, lambda j: self.weight[i, j]),
            about="the weights of query {0} added up",
        )
        self.output = Table(
            "y",
            [self.queries, value_size],
            self.run.output,
            lambda i, d: over("sum", "j", self.keys, lambda j: self.weight[i, j] * self.v[j, d]),
            about="entry {1} of the output at position {0}",
            heading="y{}",
        )

    def _dot(self, i: int, j: int) -> Expr:
        return over("sum", "d", self.size, lambda d: self.q[i, d] * self.k[j, d])

    def score_rule(self, i: int, j: int, divisor: Operand | None = None) -> Expr:
        if self.causal and j > i:
            return stated(-np.inf, "The causal mask hides later positions: exp(−∞) is 0")
        if divisor is None and self.scaled:
            divisor = call("sqrt", const(len(self.size), "d_k"))
        return self._dot(i, j) if divisor is None else self._dot(i, j) / divisor

    def _weight_rule(self, i: int, j: int) -> Expr:
        largest = self.run.scores[i].argmax()

        def raised(n: int) -> Expr:
            shifted = abs(self.run.scores[i, largest]) > LARGE_SCORE
            return call("exp", self.score[i, n] - self.score[i, largest] if shifted else self.score[i, n])

        return raised(j) / over("sum", "j", self.keys, raised)

    def views(self) -> list[Grid]:
        return [
            Grid("scores", [self.score]),
            Grid("weights", [self.weight, self.row_sum]),
            Grid("outputs", [self.output]),
        ]

    def steps(self) -> list[Step]:
        rows = range(len(self.queries)) if len(self.queries) <= STEPPED_QUERIES else [None]
        steps = []
        for i in rows:
            who = "Each query" if i is None else f"The query of position {self.queries.labels[i]}"
            best = (i or 0, self.run.weights[i or 0].argmax())
            steps += [
                Step(
                    f"{who} meets every key. A large dot product is a good match.",
                    self.score.part(i),
                    focus=self.score[best],
                ),
                Step(
                    "Softmax along the row turns scores into shares that sum to 1.",
                    self.weight.part(i),
                    self.row_sum.part(i),
                    focus=self.weight[best],
                ),
                Step("The output is the values, mixed in those shares.", self.output.part(i)),
            ]
        return steps

    def slips(self) -> list[Slip]:
        score, size = self.score, len(self.size)

        def down_columns(i: int, j: int) -> Expr:
            return call("exp", score[i, j]) / over("sum", "i", self.queries, lambda n: call("exp", score[n, j]))

        slips = [
            Slip(
                "softmax-down-columns",
                "Softmax ran down a column. It runs along the row: one query, all keys.",
                instead(self.weight, down_columns),
            ),
            Slip(
                "raw-scores",
                "The raw scores were used as weights. Softmax comes first.",
                misread(self.weight, lambda i, j: score[i, j], self.output),
            ),
            Slip(
                "no-exp",
                "The scores were divided by their sum without exp. Softmax exponentiates first.",
                instead(self.weight, lambda i, j: score[i, j] / over("sum", "j", self.keys, lambda n: score[i, n])),
            ),
        ]
        if self.scaled:
            return [
                *slips,
                Slip(
                    "unscaled",
                    "That is right without scaling. Here scores are divided by √d_k.",
                    {"scaled": False},
                    "convention",
                ),
                Slip(
                    "divided-by-dk",
                    "The scores were divided by d_k. Divide by its square root, √d_k.",
                    instead(score, lambda i, j: self.score_rule(i, j, size)),
                ),
            ]
        return [
            *slips,
            Slip(
                "scaled",
                "That is right with scores divided by √d_k. Here they are not scaled.",
                {"scaled": True},
                "convention",
            ),
        ]

    def givens(self) -> list[str]:
        score = f"A score is q·k / √d_k, with d_k = {len(self.size)}." if self.scaled else "A score is q·k, not scaled."
        return [score] + ["A causal mask hides later positions."] * self.causal
