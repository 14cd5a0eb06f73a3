"""Labelled feature vectors, the input that linear classifiers share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from pydantic import Field

from engine.arrays import Array
from engine.core import Axis, Cell, Expr, Grid, Table, over
from engine.core.numbers import as_value, show
from engine.inputs import Matrix, Positive, Problem, Whole, at_most, check_length

MOST_VISITS = 20_000
MOST_WEIGHTS_KEPT = 2_000_000


class LinearProblem(Problem):
    x: Matrix = Field(description="The training examples, a row of features each.")
    epochs: Whole = Field(10, ge=1, description="The most passes over the examples.")
    learning_rate: Positive = Field(1.0, description="The step size η.")
    use_bias: bool = Field(True, description="Learn a bias b, the weight of a feature x₀ that is always 1.")
    test: Matrix | None = Field(None, description="Rows to classify with the final weights.")

    def check_sizes(self, y: Sequence[object], classes: int = 1) -> None:
        check_length("y", y, len(self.x), "one for each row of x", "labels")
        check_length("test", self.test and self.test[0], len(self.x[0]), "as many as x has", "columns")
        visits = self.epochs * len(self.x)
        at_most(MOST_VISITS, visits, "epochs times the rows of x")
        at_most(MOST_WEIGHTS_KEPT, visits * len(self.x[0]) * classes, "epochs times the cells of x, for all classes,")

    def rule_givens(self) -> str:
        return f"η = {show(as_value(self.learning_rate))}" + (
            "." if self.use_bias else ", and the bias is not updated."
        )


@dataclass
class Examples:
    features: Axis
    x: Table
    y: Table
    test: Table | None

    @classmethod
    def of(cls, problem: LinearProblem, y: Sequence[Any]) -> "Examples":
        rows, features = Axis.numbered("example", len(problem.x)), Axis.numbered("feature", len(problem.x[0]))
        x = Table("x", [rows, features], problem.x, about="feature {1} of example {0}", heading="x{}", key="x")
        labels = Table("y", [rows], y, about="the true label of example {0}", kind="count")
        if problem.test is None:
            return cls(features, x, labels, None)
        axes = [Axis.numbered("test row", len(problem.test)), features]
        test = Table("u", axes, problem.test, about="feature {1} of test row {0}", heading="u{}", key="test")
        return cls(features, x, labels, test)

    def view(self) -> Grid:
        return Grid("examples", [self.x, self.y])

    def row_at(self, visit: int) -> int:
        return (visit - 1) % len(self.x.axes[0])

    def visits(self, count: int) -> Axis:
        """Position 0 holds the starting weights; visit t sees one example and leaves new ones."""
        captions = ["0 start", *(f"{t} example {self.row_at(t) + 1}" for t in range(1, count + 1))]
        return Axis("visit", [str(t) for t in range(count + 1)], captions, is_numbered=True)

    def opening(self, visit: int) -> str:
        passes, row = divmod(visit - 1, len(self.x.axes[0]))
        return f"Pass {passes + 1}, example {row + 1}"

    def score(self, weight: Callable[[int], Cell], rows: Table, row: int, bias: Cell) -> Expr:
        return over("sum", "j", self.features, lambda j: weight(j) * rows[row, j]) + bias


def with_bias_feature(rows: Any) -> Array:
    """Put x₀ = 1 in front of each row, so that the bias is weight 0."""
    return np.insert(np.array(rows, dtype=float), 0, 1.0, axis=1)


def step_sizes(problem: LinearProblem) -> Array:
    """η for each weight, the bias first."""
    return np.array([problem.learning_rate * problem.use_bias] + [problem.learning_rate] * len(problem.x[0]))


def sample_points(rng: Random, count: int) -> list[list[int]]:
    grid = [[first, second] for first in range(-2, 4) for second in range(-2, 4) if first or second]
    return rng.sample(grid, count)
