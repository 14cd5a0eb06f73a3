"""Ask an n-gram model about single n-grams, and score test sentences by probability and perplexity."""

from collections.abc import Iterable
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
from pydantic import Field

from engine.algorithm import Algorithm, Ask
from engine.arrays import Array, log
from engine.core import Axis, Cell, Expr, Grid, Slip, Step, Table, Trace, call, const, instead, misread, over, stated
from engine.core.numbers import from_log
from engine.errors import InputError, quoted
from engine.inputs import END, START, Corpus, at_most
from engine.ngrams.counts import continuation_counts, count_ngrams
from engine.ngrams.model import Model, ModelProblem
from engine.ngrams.order_tables import Gram
from engine.ngrams.samples import CORPUS, sample_corpus
from engine.ngrams.tables import ModelTables

MOST_TEST_TOKENS = 200_000
MOST_QUERIES = 5_000
STEPPED_FACTORS = 30
LISTED_FACTORS = 500  # a longer product or sum names its first terms and lumps the rest


class NgramProblem(ModelProblem):
    queries: Corpus | None = Field(None, description="N-grams to look up, one per line, the predicted word last.")
    test: Corpus | None = Field(None, description="Sentences to score, one per line.")

    def check(self) -> None:
        super().check()
        at_most(MOST_QUERIES, len(self.queries or []), "The lines of queries")
        for query, gram in self.query_grams().items():
            if len(gram) != self.order:
                raise InputError(f"queries: {quoted(query)} has {len(gram)} tokens, but order is {self.order}.")

    def query_grams(self) -> dict[str, list[str]]:
        return {query: self.cut(query) for query in self.queries or [] if query.strip()}


def log_product(logs: Array) -> float:
    """A zero factor decides a product even beside an undefined one."""
    return -np.inf if (logs == -np.inf).any() else float(logs.sum())


def perplexity(logs: Array) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(-log_product(logs) / len(logs)))


class _Scoring:
    """The tables that take test sentences from factors to perplexity."""

    def __init__(self, shared: ModelTables, sentences: list[list[Gram]]) -> None:
        self.shared, self.problem = shared, shared.model.problem
        self.grams = grams = [gram for sentence in sentences for gram in sentence]
        ids = shared.model.vocabulary.ids(word for gram in grams for word in gram).reshape(len(grams), -1)
        probabilities = shared.model.probabilities(ids)
        self._logs = logs = log(probabilities)
        self.spans = spans = [range(*ends) for ends in pairwise(np.cumsum([0, *map(len, sentences)]))]
        first_of = [span.start for span in spans for _ in span]
        words = [f"{gram[-1]} | {' '.join(gram[:-1])}" if gram[1:] else gram[0] for gram in grams]
        self.tokens, lines = Axis.numbered("token", words), Axis.numbered("sentence", len(sentences))
        as_logs: dict[str, Any] = {"kind": "probability", "logs": True}

        self.factor = factor = Table(
            "factor",
            [self.tokens],
            probabilities,
            lambda i: shared.probability_of(grams[i]),
            about="the probability of test token {0}, given its history",
            kind="probability",
        )
        self.running: Table = Table(
            "product",
            [self.tokens],
            lambda i: log_product(logs[first_of[i] : i + 1]),
            lambda i: self.running[i - 1] * factor[i] if i > first_of[i] else factor[i],
            about="the probability of the sentence up to token {0}",
            **as_logs,
        )
        self.logs = Table(
            "log",
            [self.tokens],
            logs,
            lambda i: call("ln", factor[i]),
            about="the log of factor {0}",
            form="ln factor({0})",
        )
        self.sentence = Table(
            "sentence",
            [lines],
            [log_product(logs[span]) for span in spans],
            lambda s: self._product(spans[s]),
            about="the probability of test sentence {0}",
            form="P(sentence {0})",
            heading="probability",
            **as_logs,
        )
        self.log_total = Table(
            "log_probability",
            [],
            log_product(logs),
            lambda: self._log_sum(range(len(grams))),
            about="the log probability of the whole test text",
            form="ln P",
        )
        counted = "every word and </s>" if self.problem.end_marker else "every word"
        self.count = Table(
            "N",
            [],
            len(grams),
            lambda: stated(len(grams), f"One for each factor: {counted} that is predicted, never <s>"),
            about="the number of predicted tokens",
            kind="count",
        )
        self.perplexity = Table(
            "perplexity",
            [],
            perplexity(logs),
            lambda: call("exp", -self.log_total.cell / self.count.cell),
            about="the inverse probability per token; lower is better",
        )

    def _product(self, positions: Iterable[int]) -> Expr:
        if len(at := list(positions)) <= LISTED_FACTORS:
            return over("product", "i", self.tokens, lambda i: self.factor[i], only=at)
        rest = const(from_log(log_product(self._logs[at[5:]])), f"the {len(at) - 5:,} other factors")
        return call("product", *(self.factor[i] for i in at[:5]), rest)

    def _log_sum(self, positions: Iterable[int]) -> Expr:
        if len(at := list(positions)) <= LISTED_FACTORS:
            return over("sum", "i", self.tokens, lambda i: self.logs[i], only=at)
        rest = const(log_product(self._logs[at[5:]]), f"the {len(at) - 5:,} other logs")
        return call("sum", *(self.logs[i] for i in at[:5]), rest)

    def views(self) -> list[Grid]:
        return [
            Grid("factors", [self.factor, self.running, self.logs]),
            Grid("sentences", [self.sentence]),
            Grid("perplexity", [self.log_total, self.count, self.perplexity]),
        ]

    def steps(self) -> list[Step]:
        steps = [Step("Each test token brings one factor from the table.", self.factor, self.running, self.logs)]
        if len(self.grams) <= STEPPED_FACTORS:
            steps = [
                Step(self._caption(i), self.factor[i], self.running[i], self.logs[i]) for i in range(len(self.grams))
            ]
        return [
            *steps,
            Step("By the chain rule, a sentence's probability is the product of its factors.", self.sentence),
            Step("Logs turn the product into a sum, which cannot underflow.", self.log_total, self.count),
            Step("Perplexity undoes the length: the inverse probability of an average token.", self.perplexity),
        ]

    def _caption(self, i: int) -> str:
        *history, word = self.grams[i]
        if word == END:
            return "Stopping is a prediction too, so </s> has a factor of its own."
        return f'To predict "{word}", the model looks ' + (
            f'only at "{" ".join(history)}".' if history else "at no context."
        )

    def slips(self) -> list[Slip]:
        total, n, sentences, order = self.log_total.cell, self.count.cell, len(self.spans), self.problem.order

        def without(dropped: Any) -> Any:
            rule = instead(self.sentence, lambda s: self._product(i for i in self.spans[s] if not dropped(i)))
            summed = instead(self.log_total, lambda: self._log_sum(i for i in range(len(self.grams)) if not dropped(i)))
            return lambda cell, tree: summed(cell, rule(cell, tree))

        def perplexity_as(name: str, message: str, tree: Expr) -> Slip:
            return Slip(name, message, instead(self.perplexity, lambda: tree))

        slips = [
            Slip(
                "no-start-factor",
                "The first word's factor is missing. It is predicted too, from <s>.",
                without(lambda i: self.grams[i][-2:-1] == (START,)),
            ),
            Slip(
                "no-end-factor",
                "The factor for </s> is missing. The model must also predict that the sentence ends.",
                without(lambda i: self.grams[i][-1] == END),
            ),
            Slip(
                "zero-skipped",
                "A zero factor was skipped. One zero makes the whole product 0, and perplexity infinite.",
                without(lambda i: self.factor[i].value == 0),
            ),
            perplexity_as(
                "positive-exponent", "The exponent is −1/N, not +1/N: perplexity is an inverse.", call("exp", total / n)
            ),
            perplexity_as(
                "no-root", "That is 1/P. Take its N-th root, so that length does not count.", call("exp", -total)
            ),
            perplexity_as(
                "v-for-n",
                "That takes the root by V, the vocabulary size, not by N.",
                call("exp", -total / self.shared.size.cell),
            ),
            perplexity_as(
                "mixed-bases", "The logs were base 2 but were undone with e.", call("exp", -total / n / call("ln", 2))
            ),
            perplexity_as(
                "cross-entropy",
                "That is the cross-entropy in bits. Perplexity is 2 to that power.",
                -total / n / call("ln", 2),
            ),
        ]
        if self.problem.start_marker and order > 1:
            message = "That is right if N counts the start marker <s>. Here it does not: <s> is never predicted."
            slips.append(
                Slip(
                    "n-with-start",
                    message,
                    instead(self.count, lambda: const(len(self.grams) + sentences * (order - 1))),
                    "convention",
                )
            )
        if self.problem.end_marker:
            message = "That is right if N leaves out the end marker </s>. Here it counts: it has a factor."
            slips.append(
                Slip(
                    "n-without-end",
                    message,
                    instead(self.count, lambda: const(len(self.grams) - sentences)),
                    "convention",
                )
            )
        if order < 5:
            message = f"That looks back {order} words. An n-gram model looks back n − 1, here {order - 1}."
            slips.append(Slip("order-for-n", message, {"order": order + 1, "queries": None, "lambdas": None}))
        return slips


def _add_k(shared: ModelTables) -> tuple[Table, list[Slip]]:
    top, size, k = shared.top, shared.size, shared.model.problem.k
    reconstituted = Table(
        "reconstituted",
        top.p.axes,
        lambda *at: top.p[at].number * top.total[at[:-1]].number,
        lambda *at: top.p[at] * top.total[at[:-1]],
        about="the count that would give this probability without smoothing",
        form=top.count.form.replace("c(", "c*("),
    )
    return reconstituted, [
        Slip(
            "v-not-added",
            "Only the numerator was smoothed. The denominator grows by k × V.",
            misread(size, lambda: const(0), top.p),
        ),
        Slip(
            "one-for-v",
            "The denominator gained k once. It gains k for each of the V words.",
            misread(size, lambda: const(1), top.p),
        ),
        Slip(
            "v-with-start",
            "That is right if V counts <s>. Here it does not, since <s> is never predicted.",
            misread(size, lambda: size.cell + 1, top.p),
            "convention",
        ),
        Slip(
            "count-plus-k",
            "That is the count plus k. A reconstituted count is the smoothed probability times the history's count.",
            instead(reconstituted, lambda *at: top.count[at] + k),
        ),
    ]


def trace(problem: NgramProblem) -> Trace:
    model, order = Model(problem), problem.order
    spelt = model.vocabulary.spelt
    queries = {query: tuple(map(spelt, gram)) for query, gram in problem.query_grams().items()}
    texts = [list(map(spelt, problem.padded(sentence))) for sentence in problem.sentences(problem.test or [])]
    at_most(MOST_TEST_TOKENS, sum(map(len, texts)), "The tokens of test")
    sentences = [[tuple(text[at - order : at]) for at in range(order, len(text) + 1)] for text in texts]
    if problem.test is not None and not any(sentences):
        raise InputError(f"test has no sentence long enough to hold an n-gram of order {order}.")
    shared = ModelTables(model, [*queries.values(), *(gram for sentence in sentences for gram in sentence)])
    views, steps, slips, givens = shared.views(), shared.steps(by_row=True), shared.slips(), shared.givens()
    looked_up = {"counts": shared.top.count, "probabilities": shared.p}
    if problem.smoothing == "add-k":
        looked_up["reconstituted_counts"], more = _add_k(shared)
        views.append(Grid("c*", [looked_up["reconstituted_counts"]]))
        steps.append(
            Step(
                "Turn the probabilities back into counts to see how much was moved.", looked_up["reconstituted_counts"]
            )
        )
        slips += more
    results: dict[str, Any] = {"vocabulary_size": shared.size}
    for name, table in looked_up.items() if queries else ():
        results[name] = {query: table[shared.top.position(gram)] for query, gram in queries.items()}
    if sentences:
        scoring = _Scoring(shared, sentences)
        views, steps, slips = views + scoring.views(), steps + scoring.steps(), slips + scoring.slips()
        givens.append(f"Test: {quoted(' '.join(' '.join(text) for text in texts[:5]), 70)}.")
        results |= {
            "sentence_probabilities": scoring.sentence,
            "log_probability": scoring.log_total,
            "token_count": scoring.count,
            "perplexity": scoring.perplexity,
        }
    return Trace(views, steps, results, slips=slips, givens=givens)


def sample(rng: Random) -> dict[str, Any]:
    corpus = sample_corpus(rng)
    return {"corpus": corpus, "test": [rng.choice(corpus)], "smoothing": rng.choice(ModelProblem.choices("smoothing"))}


def _is_seen(cell: Cell) -> bool:
    return bool(cell.value)


_PLAIN = {"smoothing": "mle"}

ALGORITHM = Algorithm(
    NgramProblem,
    trace,
    [Model.estimates, Model.probabilities, count_ngrams, continuation_counts, perplexity],
    {"corpus": CORPUS, "queries": ["i like"], "test": ["i like green tea"]},
    sample,
    [
        Ask(
            "estimate",
            "A bigram probability from text",
            "P",
            "Of all the times the first word has something after it, how often is it this word?",
            prompt="Estimate P({1} | {0}) from this corpus.",
            where=_is_seen,
            scratch=True,
            settings=_PLAIN | {"test": None},
        ),
        Ask(
            "unigram",
            "A unigram probability from text",
            "P",
            "Count the word, and count every predicted token, </s> included.",
            prompt="Estimate P({0}) from this corpus.",
            scratch=True,
            settings=_PLAIN | {"order": 1, "test": None},
        ),
        Ask(
            "sentence",
            "The probability of a sentence",
            "sentence",
            "One factor for each word given the word before it, from <s> through to </s>.",
            prompt="What is the probability of the test sentence?",
            scratch=True,
            settings=_PLAIN,
        ),
    ],
)
