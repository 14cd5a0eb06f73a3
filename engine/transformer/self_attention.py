"""Self-attention: queries, keys and values are three projections of the same inputs."""

from random import Random
from typing import Any, Literal

import numpy as np
from pydantic import Field

from engine.algorithm import Algorithm, Ask
from engine.arrays import Array, or_zeros
from engine.core import Axis, Expr, Grid, Slip, Step, Table, Trace, const, instead, misread, over, together
from engine.core.slips import Rewrite
from engine.errors import InputError
from engine.inputs import Matrix, Problem, Tokens, Vector, at_most, check_length, limits
from engine.sampling import small_matrix
from engine.transformer.attending import ROLES, AttentionTables, attention, project
from engine.transformer.layered import Layered

MOST_POSITIONS = 512


class SelfAttentionProblem(Problem):
    x: Matrix = Field(description="The inputs, a row for each position.")
    w_q: Matrix | None = Field(None, description="The query weights, q-dim × in-dim; the identity if left out.")
    w_k: Matrix | None = Field(None, description="The key weights, q-dim × in-dim; the identity if left out.")
    w_v: Matrix | None = Field(None, description="The value weights, d × in-dim; the identity if left out.")
    b_q: Vector | None = Field(None, description="The query bias; zeros if left out.")
    b_k: Vector | None = Field(None, description="The key bias; zeros if left out.")
    b_v: Vector | None = Field(None, description="The value bias; zeros if left out.")
    layout: Literal["out-in", "in-out"] = Field(
        "out-in", description="out-in: q = W·x. in-out: Q = X·W, with W transposed."
    )
    scaled: bool = Field(False, description="Divide the scores by √d_k.")
    causal: bool = Field(False, description="Hide each position's later positions from it.")
    words: Tokens | None = Field(None, description="A word for each row of x, to label the tables.")
    features: Tokens | None = Field(None, description="A name for each column of x, to label the tables.")

    def weights(self, role: str) -> Array:
        """As (out, in), whichever way it was given."""
        given = getattr(self, f"w_{role}")
        if given is None:
            return np.eye(len(self.x[0]))
        return np.array(given).T if self.layout == "in-out" else np.array(given)

    def check(self) -> None:
        width = len(self.x[0])
        at_most(MOST_POSITIONS, len(self.x), "The rows of x")
        at_most(1_024, width, "The columns of x")
        check_length("words", self.words, len(self.x), "one per row of x")
        check_length("features", self.features, width, "one per column of x")
        for role in ROLES:
            outputs, inputs = self.weights(role).shape
            at_most(10 * limits.TABLE_CELLS, outputs * len(self.x), f"The rows of x times the outputs of w_{role}")
            if inputs != width:
                side, other = ("columns", "in-out") if self.layout == "out-in" else ("rows", "out-in")
                advice = f' If it is transposed, set layout = "{other}".' if outputs == width else ""
                raise InputError(f"w_{role} has {inputs} {side}, but needs {width}: one per column of x.{advice}")
            check_length(f"b_{role}", getattr(self, f"b_{role}"), outputs, f"one per output of w_{role}")
        if len(self.weights("q")) != len(self.weights("k")):
            sizes = f"{len(self.weights('q'))} and {len(self.weights('k'))}"
            raise InputError(f"w_q and w_k must give vectors of one size, for their dot product, but give {sizes}.")


def _named(name: str, letter: str, count: int, captions: list[str] | None = None) -> Axis:
    """A numbered axis that is headed q1, q2 …, so that a weight matrix shows which side is which."""
    labels = [str(n + 1) for n in range(count)]
    return Axis(name, labels, captions or [letter + label for label in labels], is_numbered=True)


class _Projection:
    """One of the three roles: its weights as they were given, and the vectors that they make of x."""

    def __init__(self, problem: SelfAttentionProblem, role: str, x: Table) -> None:
        self.x, self.turned = x, problem.layout == "in-out"
        weights, bias = getattr(problem, f"w_{role}"), getattr(problem, f"b_{role}")
        outputs = Axis.numbered("dimension", len(problem.weights(role)))
        self.values = project(np.array(problem.x), problem.weights(role), or_zeros(bias, len(outputs)))
        headed = _named("dimension", role, len(outputs))
        axes = [x.axes[1], headed] if self.turned else [headed, x.axes[1]]
        self.w = weights and Table(f"W{role}", axes, weights, about=f"a {ROLES[role]} weight", key=f"w_{role}")
        self.b = bias and Table(f"b{role}", [outputs], bias, about=f"a {ROLES[role]} bias", key=f"b_{role}")
        about = f"entry {{1}} of the {ROLES[role]} at position {{0}}"
        self.table = Table(role, [x.axes[0], outputs], self.values, self.rule, about=about, heading=f"{role}{{}}")

    def rule(self, i: int, d: int) -> Expr:
        x, w = self.x, self.w
        if w is None:
            mapped = x[i, d].because("No weights were given, so the input is used as it is")
        else:
            mapped = over("sum", "m", x.axes[1], lambda m: (w[m, d] if self.turned else w[d, m]) * x[i, m])
        return mapped + self.b[d] if self.b else mapped

    def views(self) -> list[Grid]:
        return [Grid(table.name, [table]) for table in (self.w, self.b) if table]


def trace(problem: SelfAttentionProblem) -> Trace:
    positions, width = Axis.numbered("position", problem.words or len(problem.x)), len(problem.x[0])
    x = Table(
        "x",
        [positions, _named("feature", "x", width, problem.features)],
        problem.x,
        about="feature {1} of input {0}",
        key="x",
    )
    roles = [_Projection(problem, role, x) for role in ROLES]
    q, k, v = (role.table for role in roles)
    run = attention(*(role.values for role in roles), scaled=problem.scaled, causal=problem.causal)
    head = AttentionTables(Layered(q), Layered(k), Layered(v), [run], problem.scaled, problem.causal)
    score, weight = head.score.table, head.weight.table

    def own_excluded(i: int, j: int) -> Expr:
        return const(-np.inf) if i == j else score[i, j]

    def unprojected(table: Table) -> Rewrite:
        """x can stand in only for vectors of its own size."""
        if len(table.axes[1]) != width:
            return together()
        return together(instead(table, lambda *at: x[at]), misread(table, lambda *at: x[at]))

    square = [role.w for role in roles if role.w and len(role.w.axes[0]) == len(role.w.axes[1])]
    slips = [
        Slip(
            "q-and-k-swapped",
            "Query and key changed places. The row's position asks with its query; the column's answers with its key.",
            instead(score, lambda i, j: head.score_rule(0, j, i)),
        ),
        Slip(
            "own-position-left-out",
            "The position's own key was left out. Every position attends to itself too.",
            misread(score, own_excluded, weight),
        ),
        Slip(
            "no-projections",
            "That uses the inputs x as they are. Multiply by Wq for a query, and by Wk for a key.",
            together(unprojected(q), unprojected(k)),
        ),
        Slip(
            "transposed",
            "That is right with the weight matrices the other way round. Check which side x multiplies.",
            together(*(misread(w, lambda r, c, w=w: w[c, r]) for w in square)),
            "convention",
            switch={"layout": "in-out" if problem.layout == "out-in" else "out-in"},
        ),
        Slip(
            "inputs-for-values",
            "That takes the inputs x for the values. A value is x multiplied by Wv.",
            unprojected(v),
        ),
        *head.slips(),
    ]
    steps = [
        Step("Each position starts with a vector that knows nothing of its neighbours.", x),
        Step("A query says what a position is looking for.", q),
        Step("A key says what a position can be found by.", k),
        Step("A value is what a position hands over when it is attended to.", v),
        *head.steps(),
    ]
    views = [
        Grid("inputs x", [x]),
        *(grid for role in roles for grid in role.views()),
        Grid("q k v", [q, k, v]),
        *head.views(),
    ]
    results = {"q": q, "k": k, "v": v, "scores": score, "weights": weight, "output": head.output.table}
    layout = (
        "q = W·x, with a row of W per output."
        if problem.layout == "out-in"
        else "Q = X·W, with a column of W per output."
    )
    return Trace(views, steps, results, slips=slips, givens=[layout, *head.givens()])


def _is_telling(x: Array, weights: dict[str, Any]) -> bool:
    """Scores small enough for exp by hand, and no tie in a row or among the values to hide a slip."""
    q, k, v = (x @ np.array(weights[f"w_{role}"]).T for role in ROLES)
    scores = q @ k.T
    return bool(abs(scores).max() <= 4) and all(len(set(row)) == len(x) for row in (*scores, *v.T))


def sample(rng: Random) -> dict[str, Any]:
    length = rng.choice([2, 3])
    while True:
        x = small_matrix(rng, length, 2, (-1, 0, 1, 1, 2))
        weights = {f"w_{role}": small_matrix(rng, 2, 2, (-1, 0, 1, 1)) for role in ROLES}
        if _is_telling(np.array(x), weights):
            return {"x": x, **weights, "scaled": rng.random() < 0.3}


# A pronoun's query looks for a noun's key, and the noun's value says whether it is alive.
EXAMPLE = {
    "words": "mouse cleaned itself",
    "features": "noun verb pronoun alive",
    "x": [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]],
    "w_q": [[0, 1, 3, 0], [2, 0, 0, 0]],
    "w_k": [[1, 0, 0, 0], [0, 1, 0, 0]],
    "w_v": [[0, 0, 0, 2], [0, 1, 0, 0]],
}
_UNSCALED = {"scaled": False}  # for questions that show the scores, which might be divided a second time

ALGORITHM = Algorithm(
    SelfAttentionProblem,
    trace,
    [project, attention],
    EXAMPLE,
    sample,
    [
        Ask(
            "query",
            "Projecting an input",
            "q",
            "Each row of Wq, dotted with the input, gives one entry.",
            kind="sequence",
            prompt="What is the query vector at position {0}?",
            per=1,
        ),
        Ask(
            "score",
            "An attention score",
            "score",
            "Dot the query of the position that attends with the key of the other.",
            prompt="In self-attention, what score does position {0} give to position {1}, before the softmax?",
        ),
        Ask(
            "weights",
            "A row of attention weights",
            "weight",
            "Exponentiate the row's scores; divide each by their sum.",
            kind="table",
            prompt="Find the self-attention weights that position {0} gives to each position.",
            per=1,
            settings=_UNSCALED,
        ),
        Ask(
            "output",
            "An attention output",
            "y",
            "Weigh each position's value by the attention that it gets, and add.",
            prompt="Find y({0}, {1}): entry {1} of the self-attention output at position {0}.",
        ),
        Ask(
            "attend",
            "From scores to an output",
            "y",
            "Take the softmax of this position's row of scores, and mix the values in those shares.",
            prompt="From the scores and values, find y({0}, {1}): entry {1} of the output at position {0}.",
            conceal=["weight", "sum"],
            settings=_UNSCALED,
        ),
        Ask(
            "backwards",
            "Working back from a query",
            "q",
            "Write the dot product with the unknown in it, and solve.",
            kind="backwards",
        ),
    ],
)
