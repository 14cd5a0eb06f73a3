"""Precision, recall, F and accuracy, from gold and predicted labels or from a confusion matrix."""

from random import Random
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from engine.algorithm import Algorithm, Ask
from engine.arrays import Array
from engine.core import Axis, Cell, Expr, Grid, Slip, Step, Table, Trace, call, const, instead, over, stated, together
from engine.errors import InputError, listing, quoted
from engine.inputs import Label, LabelledTable, Labels, Positive, Problem, at_most, check_length
from engine.ngrams.parts import LISTED_SOURCES, some_of

MOST_LABELS = 200
STEPPED_ITEMS = 12
_VERDICTS = {  # by whether the gold label and the prediction are the positive one
    (True, True): ("TP", "Picked, and rightly: a true positive"),
    (False, True): ("FP", "Picked, but wrongly: a false positive, or Type I error"),
    (True, False): ("FN", "It should have been picked: a false negative, or Type II error"),
    (False, False): ("TN", "Rightly left alone: a true negative"),
}


class EvaluationProblem(Problem):
    gold: Labels | None = Field(None, description="The right label of each item.")
    predicted: Labels | None = Field(None, description="The system's label for each item.")
    positive: Label | None = Field(None, description="The label being looked for, if there is one.")
    items: Labels | None = Field(None, description="A name for each item.")
    beta: Positive = Field(1.0, ge=1e-3, le=1e3, description="β: how many times more recall matters than precision.")
    confusion: LabelledTable | None = Field(
        None, description="In place of gold and predicted: counts, with a row for each gold label."
    )

    def check(self) -> None:
        if self.confusion is not None:
            self._check_confusion(self.confusion)
        elif self.gold is None or self.predicted is None:
            missing = "gold" if self.gold is None else "predicted"
            raise InputError(f"{missing} is missing. Give gold and predicted labels, or else a confusion matrix.")
        else:
            for key in ("predicted", "items"):
                check_length(key, getattr(self, key), len(self.gold), "one for each label of gold")
        labels = self.labels()
        at_most(MOST_LABELS, len(labels), f"The labels of {'confusion' if self.confusion else 'gold and predicted'}")
        if self.positive is not None and self.positive not in labels:
            raise InputError(f"positive: {quoted(self.positive)} is not one of the labels {listing(labels)}.")

    def _check_confusion(self, confusion: dict[str, dict[str, float]]) -> None:
        for key in ("gold", "predicted", "items"):
            if getattr(self, key) is not None:
                raise InputError(f"confusion and {key} are both given. Remove one of them.")
        for label, row in confusion.items():
            for column, count in row.items():
                if count < 0 or not count.is_integer():
                    raise InputError(f"confusion, row {quoted(label)}: {count:g} for {quoted(column)} is not a count.")
        if not any(count for row in confusion.values() for count in row.values()):
            raise InputError("confusion holds no count above 0.")
        if not any(label in row for label in confusion for row in confusion.values()):
            raise InputError("confusion must name its rows and its columns by the same labels, but they share none.")

    def labels(self) -> list[str]:
        rows = self.confusion or {}
        return sorted({*(self.gold or []), *(self.predicted or []), *rows, *(c for row in rows.values() for c in row)})


class Scores(NamedTuple):
    """An entry per label. 0/0 is NaN."""

    tp: Array
    fp: Array
    fn: Array
    precision: Array
    recall: Array
    f: Array


def confusion_matrix(gold: Array, predicted: Array, labels: int) -> Array:
    """(gold, predicted) counts, from label ids."""
    return np.bincount(gold * labels + predicted, minlength=labels**2).reshape(labels, labels)


def scores(confusion: Array, beta: float = 1.0) -> Scores:
    tp = confusion.diagonal()
    fp, fn = confusion.sum(axis=0) - tp, confusion.sum(axis=1) - tp  # the rest of the column, and of the row
    with np.errstate(invalid="ignore"):
        f = (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)
        return Scores(tp, fp, fn, tp / (tp + fp), tp / (tp + fn), f)


def _from_items(problem: EvaluationProblem, labels: Axis) -> tuple[Table, Grid, list[Step]]:
    truths, guesses = problem.gold or [], problem.predicted or []
    items = Axis.numbered("item", problem.items or len(truths))
    gold = Table("gold", [items], truths, about="the right label of item {0}", key="gold")
    predicted = Table("predicted", [items], guesses, about="the system's label for item {0}", key="predicted")
    truth, guess = (np.array([labels.find(label) for label in column]) for column in (truths, guesses))

    def judged(i: int) -> tuple[str, str]:
        if problem.positive is None:
            return ("right", "The labels agree") if truths[i] == guesses[i] else ("wrong", "The labels differ")
        return _VERDICTS[truths[i] == problem.positive, guesses[i] == problem.positive]

    def count_rule(g: int, p: int) -> Expr:
        found = np.flatnonzero((truth == g) & (guess == p))
        named = some_of([items.labels[i] for i in found[: LISTED_SOURCES + 1]], ", ")
        reason = f"See item{'s' if len(found) > 1 else ''} {named}" if len(found) else "No item has this pair of labels"
        return stated(len(found), reason, [table[i] for i in found[:LISTED_SOURCES] for table in (gold, predicted)])

    verdict = Table(
        "verdict",
        [items],
        lambda i: judged(i)[0],
        lambda i: stated(*judged(i), [gold[i], predicted[i]]),
        about="how the system did on item {0}",
    )
    steps = [Step("Hold each prediction against the gold label.", verdict)]
    if len(items) <= STEPPED_ITEMS:
        steps = [Step("Hold the prediction against the gold label.", cell) for cell in verdict.cells()]
    confusion = _confusion(labels, confusion_matrix(truth, guess, len(labels)), rule=count_rule)
    steps.append(Step("Tally the items: a row for each gold label, a column for each prediction.", confusion))
    return (
        confusion,
        Grid("items", [gold, predicted, verdict], across=len(items) <= STEPPED_ITEMS and not problem.items),
        steps,
    )


def _confusion(labels: Axis, counts: Array, **how: Any) -> Table:
    rows = Axis("gold", labels.labels, [f"gold {label}" for label in labels.labels])
    columns = Axis("predicted", labels.labels, [f"predicted {label}" for label in labels.labels])
    about = "how many items are {0} and were predicted as {1}"
    return Table("confusion", [rows, columns], counts, about=about, form="n({0}, {1})", kind="count", **how)


class _Metrics:
    def __init__(self, confusion: Table, labels: Axis, beta: float) -> None:
        self.confusion, self.labels, self.beta = confusion, labels, beta
        counts = confusion.values
        self.run = run = scores(counts, beta)

        def table(name: str, values: Array, rule: Any, about: str, kind: Any = "probability") -> Table:
            return Table(name, [labels], values, rule, about=about, kind=kind)

        self.tp = table("TP", run.tp, lambda c: confusion[c, c], "true positives: items rightly called {0}", "count")
        self.fp = table("FP", run.fp, self.column_rest, "false positives: items wrongly called {0}", "count")
        self.fn = table("FN", run.fn, self.row_rest, "false negatives: {0} items that were missed", "count")
        self.precision = table(
            "precision", run.precision, self.precision_of, "the share of predicted {0} that is right"
        )
        self.recall = table("recall", run.recall, self.recall_of, "the share of gold {0} that was found")
        self.f = table("F", run.f, self._f_rule, "the harmonic mean of precision and recall for {0}")
        self.size = Table(
            "N",
            [],
            counts.sum(),
            lambda: over("sum", "label", labels, lambda c: self.tp[c] + self.fn[c]),
            about="the number of items",
            kind="count",
        )
        self.accuracy = Table(
            "accuracy",
            [],
            run.tp.sum() / counts.sum(),
            lambda: self._sum(self.tp) / self.size.cell,
            about="the share of all items that got the right label",
            kind="probability",
        )
        measures, per_label = Axis("measure", ["precision", "recall", "f"]), [self.precision, self.recall, self.f]
        self.macro = Table(
            "macro",
            [measures],
            [np.nan_to_num(each.values).mean() for each in per_label],
            lambda m: self._macro(per_label[m]),
            about="the mean {0} over the labels",
        )
        # Each error is one label's false positive and another's false negative, so all three equal the accuracy.
        self.micro = Table(
            "micro",
            [measures],
            [self.accuracy.values] * 3,
            self._micro,
            about="{0} from the counts of all labels pooled",
        )

    def column_rest(self, c: int) -> Expr:
        others = [self.confusion[g, c] for g in range(len(self.labels)) if g != c]
        return call("sum", *others) if others else stated(0, "There is no other label")

    def row_rest(self, c: int) -> Expr:
        others = [self.confusion[c, p] for p in range(len(self.labels)) if p != c]
        return call("sum", *others) if others else stated(0, "There is no other label")

    def precision_of(self, c: int) -> Expr:
        return self.tp[c] / (self.tp[c] + self.fp[c])

    def recall_of(self, c: int) -> Expr:
        return self.tp[c] / (self.tp[c] + self.fn[c])

    def _f_by_counts(self, tp: Expr, fp: Expr, fn: Expr) -> Expr:
        if self.beta == 1:
            return 2 * tp / (2 * tp + fn + fp)
        square = const(self.beta**2, "β²")
        return (1 + square) * tp / ((1 + square) * tp + square * fn + fp)

    def _f_rule(self, c: int) -> Expr:
        if not self.run.tp[c]:
            by_counts = self._f_by_counts(self.tp[c], self.fp[c], self.fn[c])
            return by_counts.because("With no true positive, the form in counts is needed")
        p, r, square = self.precision[c], self.recall[c], const(self.beta**2, "β²")
        return 2 * p * r / (p + r) if self.beta == 1 else (1 + square) * p * r / (square * p + r)

    def _sum(self, table: Table) -> Expr:
        return over("sum", "label", self.labels, lambda c: table[c])

    def _macro(self, table: Table) -> Expr:
        defined = np.flatnonzero(~np.isnan(table.values)).tolist()
        mean = over("sum", "label", self.labels, lambda c: table[c], only=defined) / len(self.labels)
        return mean if len(defined) == len(self.labels) else mean.because("An undefined score counts as 0")

    def _micro(self, measure: int) -> Expr:
        tp, fp, fn = map(self._sum, (self.tp, self.fp, self.fn))
        return [tp / (tp + fp), tp / (tp + fn), self._f_by_counts(tp, fp, fn)][measure]


def _slips(m: _Metrics) -> list[Slip]:
    ratios = (m.precision, m.recall)
    slips = [
        Slip(
            "precision-recall-swapped",
            "Precision and recall changed places. Precision divides by all that was predicted, recall by all the gold.",
            together(instead(m.precision, m.recall_of), instead(m.recall, m.precision_of)),
        ),
        Slip(
            "errors-swapped",
            "The errors changed places. A false positive was wrongly picked; a false negative was missed.",
            # Carried into the ratios this is the slip above, so it stops at the counts.
            together(
                instead(m.fp, m.row_rest),
                instead(m.fn, m.column_rest),
                lambda cell, tree: const(cell.value) if cell.table in ratios else tree,
            ),
        ),
        Slip(
            "accuracy-given",
            "That is the accuracy, which also gives credit for true negatives. Precision and recall leave them out.",
            lambda cell, tree: const(m.accuracy.cell.value) if cell.table in (*ratios, m.f) else tree,
        ),
        Slip(
            "arithmetic-mean",
            "That is the arithmetic mean. F is the harmonic mean, which stays near the smaller of the two.",
            instead(m.f, lambda c: (m.precision[c] + m.recall[c]) / 2),
        ),
    ]
    if len(m.labels) == 2:
        slips.append(
            Slip(
                "wrong-positive",
                "That takes the other label as the positive one.",
                lambda cell, tree: const(cell.table[1 - cell.index[0]].value) if cell.table in (*ratios, m.f) else tree,
            )
        )
    return slips


def trace(problem: EvaluationProblem) -> Trace:
    labels = Axis("label", problem.labels())
    if problem.confusion is None:
        confusion, items, steps = _from_items(problem, labels)
        views = [items]
    else:
        counts = [[problem.confusion.get(g, {}).get(p, 0) for p in labels.labels] for g in labels.labels]
        confusion, views = _confusion(labels, np.array(counts, dtype=np.int64), key="confusion"), []
        steps = [Step("A row for each gold label, a column for each prediction.", confusion)]
    m, c = _Metrics(confusion, labels, problem.beta), labels.find(problem.positive or "") or 0
    captions = {
        m.tp: "Take each label in turn as the positive one. Its true positives are on the diagonal.",
        m.fp: "The rest of its column was given the label wrongly: false positives.",
        m.fn: "The rest of its row should have had the label: false negatives.",
        m.precision: "Precision asks how much of what was picked is right.",
        m.recall: "Recall asks how much of what is there was found.",
        m.f: "F is high only if both are.",
    }
    steps += [Step(caption, table, focus=table[c]) for table, caption in captions.items()]
    steps += [
        Step("Accuracy looks at every item, whatever its label.", m.accuracy, m.size),
        Step("A macro average counts every label alike. A micro average counts every item alike.", m.macro, m.micro),
    ]
    views += [
        Grid("confusion", [confusion]),
        Grid("scores", list(captions)),
        Grid("accuracy", [m.size, m.accuracy]),
        Grid("averages", [m.macro, m.micro]),
    ]
    per_label = {
        label: {"precision": m.precision[at], "recall": m.recall[at], "f": m.f[at]}
        for at, label in enumerate(labels.labels)
    }
    results = {
        "accuracy": m.accuracy,
        "per_label": per_label,
        "macro": m.macro,
        "micro": m.micro,
        "confusion": confusion,
    }
    givens = [f'The positive label is "{problem.positive}".'] * (problem.positive is not None)
    return Trace(
        views, steps, results, slips=_slips(m), givens=givens + [f"β = {problem.beta:g}."] * (problem.beta != 1)
    )


_TASKS = [("spam", "ham"), ("name", "word"), ("yes", "no")]


def sample(rng: Random) -> dict[str, Any]:
    positive, negative = rng.choice(_TASKS)
    wrong = rng.sample([1, 2, 3], 2)
    pairs = [(positive, positive)] * rng.randint(1, 4) + [(negative, positive)] * wrong[0]
    pairs += [(positive, negative)] * wrong[1]
    pairs += [(negative, negative)] * (10 - len(pairs))
    rng.shuffle(pairs)
    return {"gold": [gold for gold, _ in pairs], "predicted": [guess for _, guess in pairs], "positive": positive}


def _is_positive(cell: Cell) -> bool:
    return any(cell.labels[0] == positive for positive, _ in _TASKS)


def _ask(name: str, title: str, table: str, idea: str, prompt: str) -> Ask:
    return Ask(name, title, table, idea, prompt=prompt, where=_is_positive, scratch=True)


ALGORITHM = Algorithm(
    EvaluationProblem,
    trace,
    [confusion_matrix, scores],
    {
        "gold": ["spam", "spam", "spam", "spam", "ham", "ham", "ham", "ham", "ham", "ham"],
        "predicted": ["spam", "spam", "ham", "ham", "spam", "ham", "ham", "ham", "ham", "ham"],
        "positive": "spam",
    },
    sample,
    [
        _ask(
            "type-one",
            "Counting Type I errors",
            "FP",
            "A Type I error is a false alarm.",
            "How many Type I errors are there?",
        ),
        _ask(
            "precision",
            "Precision",
            "precision",
            "Look only at the items that the system picked.",
            'What is the precision for "{0}"?',
        ),
        _ask(
            "recall",
            "Recall",
            "recall",
            "Look only at the items that it should have picked.",
            'What is the recall for "{0}"?',
        ),
        _ask("f1", "F1", "F", "Find precision and recall, then their harmonic mean.", 'What is F1 for "{0}"?'),
    ],
)
