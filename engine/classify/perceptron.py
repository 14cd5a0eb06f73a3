"""The perceptron: a linear classifier that learns from its mistakes."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from engine.algorithm import Algorithm, Ask
from engine.arrays import Array, clean_sum, or_zeros
from engine.classify.linear import Examples, LinearProblem, sample_points, step_sizes, with_bias_feature
from engine.core import (
    Axis,
    Cell,
    Expr,
    Grid,
    Plot,
    Series,
    Slip,
    Step,
    Table,
    Trace,
    call,
    const,
    forget,
    instead,
    misread,
    over,
    stated,
    swap,
    when,
)
from engine.core.views import View
from engine.errors import InputError
from engine.inputs import Number, Vector, check_length
from engine.sampling import small_vector


class PerceptronProblem(LinearProblem):
    y: Vector = Field(description="The label of each example: 1 or −1. 0 is read as −1.")
    initial_weights: Vector | None = Field(None, description="The weights to start from; zeros if left out.")
    initial_bias: Number = Field(0.0, description="The bias to start from.")

    def check(self) -> None:
        self.check_sizes(self.y)
        check_length("initial_weights", self.initial_weights, len(self.x[0]), "one for each column of x")
        if not (set(self.y) <= {1, -1} or set(self.y) <= {1, 0}):
            raise InputError(
                "y must hold the labels 1 and −1, or 1 and 0. For more classes, use multiclass-perceptron."
            )


class Training(NamedTuple):
    weights: Array  # (visit, weight), the starting weights first
    scores: Array  # (visit), before each update
    wrong: Array  # (pass, example)


def perceptron(x: Array, y: Array, w: Array, rate: Array, epochs: int) -> Training:
    """Rows of x begin with 1, so w[0] is the bias. Stops after a pass with no mistake."""
    weights, scores, wrong = [w], [], []
    for _ in range(epochs):
        for row, label in zip(x, y, strict=True):
            score = clean_sum(w * row)
            mistake = label * score <= 0
            if mistake:
                w = clean_sum(np.stack([w, rate * label * row], axis=-1))  # w + η·y·x
            weights.append(w)
            scores.append(score)
            wrong.append(mistake)
        if not any(wrong[-len(x) :]):
            break
    return Training(np.array(weights), np.array(scores), np.reshape(wrong, (-1, len(x))))


def _boundary(x: Array, y: Array, weights_at: Sequence[Array]) -> Plot:
    low, high = x.min(axis=0) - 1, x.max(axis=0) + 1

    def series(step: int) -> list[Series]:
        bias, *w = weights_at[min(step, len(weights_at) - 1)]
        drawn = [Series("y = 1", x[y > 0].tolist(), "+"), Series("y = −1", x[y < 0].tolist(), "○")]
        if abs(w[1]) > abs(w[0]):
            drawn.insert(0, Series("score 0", [(u, -(bias + w[0] * u) / w[1]) for u in (low[0], high[0])]))
        elif w[0]:
            drawn.insert(0, Series("score 0", [(-(bias + w[1] * u) / w[0], u) for u in (low[1], high[1])]))
        return drawn

    return Plot("boundary", series, "x1", "x2", (low[0], high[0]), (low[1], high[1]))


def trace(problem: PerceptronProblem) -> Trace:
    labels = np.where(np.array(problem.y) > 0, 1, -1)
    first = np.append(problem.initial_bias, or_zeros(problem.initial_weights, len(problem.x[0])))
    run = perceptron(with_bias_feature(problem.x), labels, first, step_sizes(problem), problem.epochs)
    data = Examples.of(problem, labels.tolist())
    x, y, row_at, last = data.x, data.y, data.row_at, len(run.scores)
    visits, passes, eta = data.visits(last), Axis.numbered("pass", len(run.wrong)), const(problem.learning_rate, "η")

    def updated(t: int, old: Cell, *feature: Cell) -> Expr:
        return when(mistake[t], old + call("product", eta, y[row_at(t)], *feature), old)

    def weight_rule(t: int, j: int) -> Expr:
        return (
            updated(t, w[t - 1, j], x[row_at(t), j])
            if t
            else stated(first[j + 1], "The weight that training starts from")
        )

    def bias_rule(t: int) -> Expr:
        if t == 0:
            return stated(first[0], "The bias that training starts from")
        return updated(t, b[t - 1]) if problem.use_bias else b[t - 1].because("The bias is switched off")

    w: Table = Table(
        "w", [visits, data.features], run.weights[:, 1:], weight_rule, about="weight {1} after visit {0}", heading="w{}"
    )
    b: Table = Table("b", [visits], run.weights[:, 0], bias_rule, about="the bias after visit {0}")
    score = Table(
        "score",
        [visits],
        [None, *run.scores],
        lambda t: data.score(lambda j: w[t - 1, j], x, row_at(t), b[t - 1]),
        about="the score at visit {0}, with the weights from before it",
    )
    guess = Table(
        "guess",
        [visits],
        [None, *np.where(run.scores > 0, 1, -1)],
        lambda t: call("sign", score[t]),
        about="the label predicted at visit {0}; a score of 0 predicts −1",
        kind="count",
    )
    mistake = Table(
        "mistake",
        [visits],
        [None, *run.wrong.flat],
        lambda t: call("≤", y[row_at(t)] * score[t], 0),
        about="whether visit {0} forces an update",
    )

    def count_rule(p: int) -> Expr:
        during = range(p * len(labels) + 1, (p + 1) * len(labels) + 1)
        return over("count", "t", visits, lambda t: mistake[t], only=during)

    counts = Table(
        "mistakes", [passes], run.wrong.sum(axis=1), count_rule, about="the mistakes in pass {0}", kind="count"
    )
    done = Table(
        "converged",
        [passes],
        ~run.wrong.any(axis=1),
        lambda p: call("=", counts[p], 0),
        about="whether pass {0} left the weights alone",
    )

    steps = [Step("Training starts from these weights and visits the examples in order.", w.part(0), b[0])]
    shown = [first]
    for t in range(1, last + 1):
        if run.wrong.flat[t - 1]:
            side = "on the boundary, which counts as wrong" if run.scores[t - 1] == 0 else "on the wrong side"
            towards = "Add η·x to raise" if labels[row_at(t)] > 0 else "Take away η·x to lower"
            steps.append(Step(f"{data.opening(t)} lies {side}.", score[t], guess[t], mistake[t]))
            steps.append(Step(f"{towards} this example's score. The boundary turns.", w.part(t), b[t]))
            shown += [run.weights[t - 1], run.weights[t]]
        else:
            caption = f"{data.opening(t)} is on the right side, so nothing changes."
            steps.append(Step(caption, score[t], guess[t], mistake[t], w.part(t), b[t]))
            shown.append(run.weights[t])
    ending = "A whole pass without a mistake: the weights separate the examples."
    steps.append(Step("The passes are used up, with mistakes left." if run.wrong[-1].any() else ending, counts, done))

    views: list[View] = [Grid("training", [score, guess, mistake, w, b]), data.view(), Grid("passes", [counts, done])]
    if len(data.features) == 2:
        views.insert(2, _boundary(np.array(problem.x), labels, shown))
    results: dict[str, Any] = {
        "weights": w.part(last),
        "bias": b[last],
        "mistakes": counts,
        "converged": done[len(passes) - 1],
    }
    if (test := data.test) is not None:
        totals = clean_sum(with_bias_feature(problem.test) * run.weights[-1])
        test_score = Table(
            "test_score",
            test.axes[:1],
            totals,
            lambda n: data.score(lambda j: w[last, j], test, n, b[last]),
            about="the score of test row {0} under the final weights",
            heading="score",
        )
        results["predictions"] = predicted = Table(
            "prediction",
            test.axes[:1],
            np.where(totals > 0, 1, -1),
            lambda n: call("sign", test_score[n]),
            about="the label predicted for test row {0}; a score of 0 predicts −1",
            kind="count",
        )
        views.append(Grid("test", [test, test_score, predicted]))
        steps.append(Step("New rows are classified by the sign of their score.", test_score, predicted))

    slips = [
        Slip(
            "updates-when-right",
            "That updates on an example that was classified correctly. Only mistakes move the weights.",
            misread(mistake, lambda t: const(True), w, b),
        ),
        Slip(
            "sign-flipped",
            "The update went the wrong way. Add η·y·x, so the score moves towards the true label.",
            misread(y, lambda n: -y[n], w, b),
        ),
        Slip(
            "bias-unchanged",
            "The bias was left as it was. It is the weight of x₀ = 1, so a mistake adds η·y to it.",
            instead(b, lambda t: b[t - 1] if t else bias_rule(t)),
        ),
        Slip("no-bias", "The bias is missing from the score.", forget(b, score)),
        Slip(
            "zero-is-right",
            "A score of exactly 0 was let through. Here y × score ≤ 0 is a mistake.",
            swap("≤", "<"),
            "convention",
        ),
        Slip(
            "zero-label",
            "The negative label was taken as 0, which cancels the update. The rule needs y = −1.",
            misread(y, lambda n: call("max", y[n], 0), w, b),
        ),
    ]
    return Trace(
        views,
        steps,
        results,
        slips=slips,
        givens=["A mistake is y × score ≤ 0.", problem.rule_givens()],
        notes=["The label 0 in y is read as −1."] if 0 in problem.y else [],
    )


def sample(rng: Random) -> dict[str, Any]:
    *x, test = sample_points(rng, 4)
    return {
        "x": x,
        "y": rng.sample([1, -1, rng.choice([1, -1])], 3),
        "initial_weights": small_vector(rng, 2),
        "initial_bias": rng.choice([0, 1, -1]),
        "learning_rate": rng.choice([1, 1, 0.5]),
        "epochs": rng.choice([1, 2]),
        "test": [test],
    }


def _after_start(cell: Cell) -> bool:
    return cell.index[0] > 0


_DECISION = ("score", "guess", "mistake")
_UPDATE = "Score the example with the current weights. If y × score ≤ 0, add η·y·x; otherwise keep them."

ALGORITHM = Algorithm(
    PerceptronProblem,
    trace,
    [perceptron],
    {"x": [[2, 1], [0, 2], [3, 1], [1, 3]], "y": [1, -1, 1, -1], "test": [[3, 2]]},
    sample,
    [
        Ask(
            "score",
            "A perceptron's score",
            "score",
            "Multiply each feature by its weight, and add the bias.",
            prompt="What does the example at visit {0} score, before any update?",
        ),
        Ask(
            "update",
            "One perceptron update",
            "w",
            _UPDATE,
            kind="sequence",
            prompt="What are the weights w1 and w2 after visit {0}?",
            where=_after_start,
            per=1,
            conceal=_DECISION,
        ),
        Ask(
            "bias",
            "The bias through a whole pass",
            "b",
            "The bias is the weight of a feature that is always 1. A mistake moves the other weights too.",
            kind="sequence",
            prompt="Train for one pass. What is the bias b after each visit?",
            where=_after_start,
            conceal=_DECISION,
            settings={"epochs": 1, "test": None},
        ),
        Ask(
            "backwards",
            "A feature from a score",
            "score",
            "Write the score as a sum with the unknown in it, and solve.",
            kind="backwards",
        ),
    ],
)
