"""Viterbi decoding: the likeliest state sequence, beside the one that greedy choice finds."""

from typing import NamedTuple

import numpy as np

from engine.algorithm import Algorithm, Ask
from engine.arrays import Array, first_best
from engine.core import Expr, Grid, Slip, Step, Table, Trace, call, const, instead, over, pick, stated, swap
from engine.core.numbers import from_log
from engine.sequence import hmm
from engine.sequence.forward import forward
from engine.sequence.hmm import HmmProblem, HmmTables, Lattice


class Decoding(NamedTuple):
    best: Array  # (time, state): ln v
    back: Array  # (time, state): where the best way in came from
    path: list[int]
    score: float  # ln P(path, words)


def viterbi(lattice: Lattice) -> Decoding:
    """Work in logs, so that long inputs do not underflow."""
    start, move, emit, end = lattice
    best, back = np.empty_like(emit), np.zeros(emit.shape, dtype=int)
    best[0] = start + emit[0]
    for t in range(1, len(emit)):
        arrivals = best[t - 1, :, None] + move  # (from, to)
        back[t] = first_best(arrivals, logs=True)
        best[t] = arrivals.max(axis=0) + emit[t]
    path = [int(first_best(best[-1] + end, logs=True))]
    for t in range(len(emit) - 1, 0, -1):
        path.append(int(back[t, path[-1]]))
    return Decoding(best, back, path[::-1], float((best[-1] + end).max()))


def greedy(lattice: Lattice) -> tuple[list[int], Array]:
    """Take the best next state at each word and never look back. Returns the path and its running log score."""
    start, move, emit, end = lattice
    path: list[int] = []
    gains = []
    for t in range(len(emit)):
        options = (move[path[-1]] if t else start) + emit[t] + (end if t == len(emit) - 1 else 0)
        path.append(int(first_best(options, logs=True)))
        gains.append(options[path[-1]])
    return path, np.cumsum(gains)


def _greedy_tables(model: HmmTables) -> list[Table]:
    states = model.states
    chosen, running = greedy(model.lattice)

    def gain(t: int, j: int) -> Expr:
        move = pick(path[t - 1], states, lambda i: model.a[i, j]) if t else model.start[j]
        return model.ending(move * model.emits(t, j), j) if t == model.last else move * model.emits(t, j)

    path: Table = Table(
        "greedy",
        [model.times],
        [states.labels[j] for j in chosen],
        lambda t: over("argmax", "j", states, lambda j: gain(t, j)),
        about="the state that looks best at time {0}, given the greedy choice before it",
    )
    score: Table = Table(
        "greedy_score",
        [model.times],
        running,
        lambda t: pick(path[t], states, lambda j: score[t - 1] * gain(t, j) if t else gain(t, j)),
        about="the probability of the greedy path up to time {0}",
        form="g({0})",
        heading="its probability g",
        kind="probability",
        logs=True,
    )
    return [path, score]


def trace(problem: HmmProblem) -> Trace:
    model = hmm.tables(problem)
    times, states, a, last = model.times, model.states, model.a, model.last
    run = viterbi(model.lattice)
    possible = run.score > -np.inf

    def ways_in(operation: str, t: int, j: int) -> Expr:
        return over(operation, "i", states, lambda i: v[t - 1, i] * a[i, j], winner="The best way in is from {}")

    def ways_out(operation: str) -> Expr:
        return over(operation, "j", states, lambda j: model.ending(v[last, j], j))

    def path_rule(t: int) -> Expr:
        if not possible:
            dead = next((at for at in range(last) if run.best[at].max() == -np.inf), last)
            return stated(np.nan, "There is no path: each one meets a zero, by this column", v.part(dead).cells())
        return ways_out("argmax") if t == last else pick(path[t + 1], states, lambda j: back[t + 1, j])

    v: Table = Table(
        "v",
        [times, states],
        run.best,
        lambda t, j: (ways_in("max", t, j) if t else model.start[j]) * model.emits(t, j),
        about="the probability of the best path that is in {1} at time {0}",
        kind="probability",
        logs=True,
    )
    back = Table(
        "back",
        [times, states],
        lambda t, j: states.labels[int(run.back[t, j])] if t and run.best[t, j] > -np.inf else None,
        lambda t, j: ways_in("argmax", t, j),
        about="the state that the best path into {1} at time {0} came from",
    )
    path: Table = Table(
        "path",
        [times],
        [states.labels[j] if possible else np.nan for j in run.path],
        path_rule,
        about="the state of the best path at time {0}",
        heading="best path",
    )

    def scalar(name: str, form: str, log: float, rule: Expr, about: str) -> Table:
        return Table(name, [], log, lambda: rule, about=about, form=form, kind="probability", logs=True)

    _, log_total = forward(model.lattice)
    joint = scalar("probability", "P(Q, O)", run.score, ways_out("max"), "the joint probability of best path and words")
    about = "the log of the joint probability of best path and words"
    log_p = Table("log_probability", [], run.score, lambda: call("ln", joint.cell), about=about, form="ln P(Q, O)")
    from_forward = stated(
        from_log(log_total), "The forward algorithm gives this: the same trellis with a sum for each max"
    )
    total = scalar("total", "P(O)", log_total, from_forward, "the probability of the words over all paths")
    posterior = scalar(
        "posterior",
        "P(Q | O)",
        run.score - log_total if possible else np.nan,
        joint.cell / total.cell,
        "the probability of the best path, given the words",
    )
    rival, rival_score = _greedy_tables(model)

    def caption(t: int, j: int | None) -> str:
        state, word = "each state" if j is None else states.labels[j], model.word(t)
        if t == 0:
            return f'No choice yet: the only path starts in {state} and emits "{word}".'
        return f"Paths that meet in {state} share their future, so only the best can win. Keep it, and its pointer."

    found = "The best path ends in the best last cell" + (", counting its move to the end." if model.end else ".")
    steps = [
        Step("The model gives the moves and the emissions. The trellis has a column per word.", model.start),
        *(Step(caption(t, j), v.part(t, j), back.part(t, j)) for t, j in model.fill_order()),
        Step(found if possible else "Every path has probability 0, so there is no path to trace.", path[last]),
        *(
            Step(f"Follow the pointer back from time {t + 2}, whichever cell is the largest at time {t + 1}.", path[t])
            for t in reversed(range(last))
        ),
        Step("The winning cell is a joint probability: of this path and these words.", joint, log_p),
        Step("Divide by the total over all paths to see how sure the model is of this one.", total, posterior),
        Step("For comparison, greedy choice commits to a state at each word and cannot go back.", rival, rival_score),
    ]

    def logs_multiplied() -> Expr:
        q = run.path
        moves = [model.start[q[0]], *(a[q[t - 1], q[t]] for t in range(1, len(q)))]
        factors = [*moves, *(model.emits(t, j) for t, j in enumerate(q)), *([model.end[q[-1]]] if model.end else [])]
        return call("product", *(call("ln", factor) for factor in factors))

    slips = [
        Slip(
            "sum-for-max",
            "That adds the ways in, which is what Forward does. Viterbi keeps only the largest.",
            swap("max", "sum"),
        ),
        Slip(
            "column-tops",
            "That is the largest cell of each column. Those need not join up into one path: follow the pointers.",
            instead(path, lambda t: over("argmax", "j", states, lambda j: v[t, j])),
        ),
        Slip(
            "greedy",
            "That is the greedy path, chosen left to right. Viterbi decides only at the end, then traces back.",
            instead(path, lambda t: rival[t]),
        ),
        Slip(
            "pointer-by-transition",
            "That pointer looks at the transitions alone. Compare previous cell × transition.",
            instead(back, lambda t, j: over("argmax", "i", states, lambda i: a[i, j])),
        ),
        Slip(
            "reversed",
            "That is the path backwards. The trace back finds the last state first, so turn it round.",
            instead(path, lambda t: const(path[last - t].raw)),
        ),
        Slip(
            "logs-multiplied",
            "The logs were multiplied. Where probabilities multiply, their logs add.",
            instead(log_p, logs_multiplied),
        ),
        *model.slips(v),
    ]
    views = [
        Grid("trellis v", [v], across=True, pointers=back, route=path),
        *model.views(),
        Grid("pointers", [back], across=True),
        Grid("paths", [path, rival, rival_score], across=True),
        Grid("result", [joint, log_p, total, posterior]),
    ]
    return Trace(
        views,
        steps,
        {"path": path if possible else "undefined", "probability": joint, "log_probability": log_p, "trellis": v},
        slips=slips,
        givens=model.givens,
        notes=problem.sum_notes(),
    )


_RECURSION = "Take the best way in: the largest of previous cell × transition. Then emit the word."

ALGORITHM = Algorithm(
    HmmProblem,
    trace,
    [viterbi, greedy],
    hmm.EXAMPLE,
    hmm.sample,
    [
        Ask("cell", "One Viterbi cell", "v", _RECURSION, where=lambda cell: cell.index[0] > 0),
        Ask("trellis", "A whole Viterbi trellis", "v", f"Column 1 is start × emission. {_RECURSION}", kind="table"),
        Ask(
            "path",
            "The best path",
            "path",
            "Fill the trellis, noting where each maximum came from. Then trace back from the best last cell.",
            kind="sequence",
            prompt="Which state sequence is the likeliest?",
            scratch=True,
        ),
        Ask("score", "The best path's probability", "probability", "The best path ends in one of the last cells."),
        Ask(
            "redo",
            "Viterbi after a change",
            "v",
            "Redo the cells that read the changed number. A maximum may now come from another state.",
            kind="redo",
            lever="a",
            settings={"check_sums": False},
        ),
        Ask(
            "backwards",
            "A probability from a Viterbi cell",
            "v",
            "Write the cell's formula with the unknown in it, and solve.",
            kind="backwards",
        ),
    ],
)
