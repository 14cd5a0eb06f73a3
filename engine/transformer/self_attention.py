"""Self-attention: queries, keys and values are three projections of the same inputs."""

from random import Random
from typing import Any, Literal

import numpy as np
from pydantic import Field

from engine.algorithm import Algorithm, Ask
from engine.arrays import Array, or_zeros
from engine.core import Axis, Cell, Expr, Grid, Slip, Step, Table, Trace, const, instead, misread, over, together
from engine.errors import InputError
from engine.inputs import Matrix, Problem, Tokens, Vector, at_most, check_length, limits
from engine.sampling import small_matrix
from engine.transformer.attending import AttentionTables, attention, project

MOST_POSITIONS = 512
ROLES = {"q": "query", "k": "key", "v": "value"}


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


class _Projection:
    """One of the three roles: its weights as they were given, and the vectors that they make of x."""

    def __init__(self, problem: SelfAttentionProblem, role: str, x: Table) -> None:
        self.x, self.turned = x, problem.layout == "in-out"
        weights, bias = getattr(problem, f"w_{role}"), getattr(problem, f"b_{role}")
        outputs = Axis.numbered("dimension", len(problem.weights(role)))
        self.values = project(np.array(problem.x), problem.weights(role), or_zeros(bias, len(outputs)))
        axes = [x.axes[1], outputs] if self.turned else [outputs, x.axes[1]]
        self.w = weights and Table(f"W{role}", axes, weights, about=f"a {ROLES[role]} weight", key=f"w_{role}")
        self.b = bias and Table(f"b{role}", [outputs], bias, about=f"a {ROLES[role]} bias", key=f"b_{role}")
        about = f"entry {{1}} of the {ROLES[role]} at position {{0}}"
        self.table = Table(role, [x.axes[0], outputs], self.values, self.rule, about=about, heading=f"{role}{{}}")

    def rule(self, i: int, d: int) -> Expr:
        x, w = self.x, self.w
        if w is None:
            mapped = x[i, d].because("No weights were given, so the input is used as it is")
        else:
            mapped = over("sum", "n", x.axes[1], lambda n: (w[n, d] if self.turned else w[d, n]) * x[i, n])
        return mapped + self.b[d] if self.b else mapped

    def views(self) -> list[Grid]:
        return [Grid(table.name, [table]) for table in (self.w, self.b) if table]


def trace(problem: SelfAttentionProblem) -> Trace:
    positions, width = Axis.numbered("position", problem.words or len(problem.x)), len(problem.x[0])
    x = Table(
        "x",
        [positions, Axis.numbered("feature", width)],
        problem.x,
        about="feature {1} of input {0}",
        heading="x{}",
        key="x",
    )
    roles = [_Projection(problem, role, x) for role in ROLES]
    q, k, v = (role.table for role in roles)
    run = attention(*(role.values for role in roles), scaled=problem.scaled, causal=problem.causal)
    head = AttentionTables(q, k, v, run, problem.scaled, problem.causal)
    score = head.score

    def own_excluded(cell: Cell, tree: Expr) -> Expr:
        return const(-np.inf) if cell.table is score and cell.index[0] == cell.index[1] else tree

    def from_input(table: Table) -> Any:
        return lambda i, d: x[i, d] if d < width else table[i, d]

    square = [role.w for role in roles if role.w and len(role.w.axes[0]) == len(role.w.axes[1])]
    slips = [
        Slip(
            "q-and-k-swapped",
            "Query and key changed places. The row's position asks with its query; the column's answers with its key.",
            instead(score, lambda i, j: head.score_rule(j, i)),
        ),
        Slip(
            "own-position-left-out",
            "The position's own key was left out. Every position attends to itself too.",
            own_excluded,
        ),
        Slip(
            "no-projections",
            "That compares the inputs themselves. Project them to queries and keys first.",
            together(misread(q, from_input(q)), misread(k, from_input(k))),
        ),
        Slip(
            "transposed",
            "That is right with the weight matrices the other way round. Check which side x multiplies.",
            together(*(misread(w, lambda r, c, w=w: w[c, r]) for w in square)),
            "convention",
        ),
        Slip("inputs-for-values", "That mixes the inputs x. The weights mix the values v.", misread(v, from_input(v))),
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
    results = {"q": q, "k": k, "v": v, "scores": score, "weights": head.weight, "output": head.output}
    layout = (
        "q = W·x, with a row of W per output."
        if problem.layout == "out-in"
        else "Q = X·W, with a column of W per output."
    )
    return Trace(views, steps, results, slips=slips, givens=[layout, *head.givens()])


def sample(rng: Random) -> dict[str, Any]:
    weights = {f"w_{role}": small_matrix(rng, 2, 2, (-1, 0, 1, 1)) for role in ROLES}
    return {"x": small_matrix(rng, rng.choice([2, 3]), 2, (-1, 0, 1, 1, 2)), **weights, "scaled": rng.random() < 0.3}


# The features are: is a noun, is a pronoun, is animate. A pronoun's query looks for a noun's key.
EXAMPLE = {
    "words": "cat said it",
    "x": [[1, 0, 1], [0, 0, 0], [0, 1, 0]],
    "w_q": [[1, 2, 0], [0, 1, 0]],
    "w_k": [[1, 0, 0], [0, 0, 1]],
    "w_v": [[0, 0, 2], [0, 1, 0]],
}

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
        Ask("score", "An attention score", "score", "Dot the row's query with the column's key."),
        Ask(
            "weights",
            "A row of attention weights",
            "weight",
            "Exponentiate the row's scores; divide each by their sum.",
            kind="table",
            per=1,
        ),
        Ask(
            "output", "An attention output", "y", "Weigh each position's value by the attention that it gets, and add."
        ),
        Ask(
            "backwards",
            "A weight from a query",
            "q",
            "Write the dot product with the unknown in it, and solve.",
            kind="backwards",
        ),
    ],
)
