"""A whole language model as tables: its text, each order's tables, and the steps and slips that go with them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from engine.core import Axis, Cell, Expr, Grid, Slip, Spans, Step, Table, call, const, instead, stated
from engine.core.slips import together
from engine.core.views import View
from engine.inputs import END
from engine.ngrams.counts import READING_ORDER_WORDS
from engine.ngrams.model import Model
from engine.ngrams.order_tables import BLOCK, ORDER_NAMES, Gram, OrderTables


class ModelTables:
    """`grams` are the n-grams that will be asked about; their unseen histories and words get rows and columns."""

    def __init__(self, model: Model, grams: Sequence[Gram]) -> None:
        self.model, self.grams, problem, vocabulary = model, grams, model.problem, model.vocabulary
        self.words = Axis("word", list(dict.fromkeys([*vocabulary.words, *(gram[-1] for gram in grams)])))
        self.word_ids = vocabulary.ids(self.words.labels)
        self.text = Table(
            "token",
            [Axis.numbered("sentence", len(model.lengths)), Axis.numbered("position", int(model.lengths.max()))],
            lambda s, at: vocabulary.names[model.tokens[model.starts[s] + at]] if at < model.lengths[s] else None,
            about="token {1} of sentence {0}",
        )
        self.size = Table("V", [], model.size, self._size_rule, about="how many tokens can be predicted", kind="count")
        self.orders: list[OrderTables] = []
        for n in range(problem.order if problem.smoothing in ("mle", "add-k") else 1, problem.order + 1):
            self.orders.append(OrderTables(self, n, self.orders[-1] if self.orders else None))
        self.top = self.orders[-1]
        self.p = self._mixture() if problem.smoothing == "interpolation" else self.top.p

    def token_at(self, offset: int) -> Cell:
        sentence = int(np.searchsorted(self.model.starts, offset, side="right")) - 1
        return self.text[sentence, offset - self.model.starts[sentence]]

    def probability_of(self, gram: Sequence[str]) -> Cell:
        return self.p[self.top.position(gram)]

    def _size_rule(self) -> Expr:
        words = self.model.vocabulary.words
        if self.model.size != len(words):
            return stated(self.model.size, "It is set by vocabulary_size")
        listed = " ".join(words[:READING_ORDER_WORDS]) + (" …" if len(words) > READING_ORDER_WORDS else "")
        return stated(len(words), f"The vocabulary is: {listed}")

    def _mixture(self) -> Table:
        top = self.top
        block = lru_cache(maxsize=512)(lambda row, number: self.model.probabilities(top.grams_in(row, number)))

        def rule(*at: int) -> Expr:
            weighted = zip(self.model.problem.weights, self.orders, strict=True)
            return call("sum", *(const(w, f"λ{o.n}") * o.p[o.position(top.gram_at(at))] for w, o in weighted))

        return Table(
            "P",
            top.p.axes,
            lambda *at: block(at[0] if top.n > 1 else 0, at[-1] // BLOCK)[at[-1] % BLOCK],
            rule,
            about=top.p.about.replace("unsmoothed", "interpolated"),
            form=top.p.form.replace("Pmle", "P"),
            kind="probability",
        )

    def views(self) -> list[View]:
        mixed = [Grid("table P", [self.p])] if self.p is not self.top.p else []
        grids = [grid for order in reversed(self.orders) for grid in order.views()]
        sizes = [self.size, *(order.total for order in self.orders if order.n == 1)]
        return [Spans("corpus", self.text), *grids, *mixed, Grid("sizes", sizes)]

    def steps(self, *, by_row: bool) -> list[Step]:
        padded = "Markers give the first word a history and let the model predict the end. " if self.top.n > 1 else ""
        steps = [Step(f"{padded}The model knows nothing but these tokens.", self.text, self.size)]
        for order in self.orders:
            name = ORDER_NAMES[order.n - 1]
            if order.is_top and order.n > 1 and by_row and len(order.histories) <= 10:
                for row, history in enumerate(order.histories.labels):
                    focus = order.count[row, (order.seen_after(row) or [0])[0]]
                    steps.append(
                        Step(f'Count each word that comes right after "{history}".', order.count.part(row), focus=focus)
                    )
            else:
                counting = "Count the different tokens before each" if order.continues else "Count every"
                steps.append(Step(f"{counting} {name}.", order.count))
            busiest = (0, (order.seen_after(0) or [0])[0]) if order.n > 1 else (0,)
            steps += [
                Step("Add up the counts. The total is what each of them is a share of.", *order.helpers),
                Step(
                    _SHARING[self.model.problem.smoothing if order.lower or order.is_top else "mle"],
                    order.p,
                    focus=order.p[busiest],
                ),
            ]
        if self.p is not self.top.p:
            steps.append(Step("Mix the orders by their weights, seen or not.", self.p))
        return steps

    def givens(self) -> list[str]:
        problem = self.model.problem
        setting = {
            "mle": "maximum likelihood",
            "add-k": f"add-k smoothing, k = {problem.k:g}, V = {self.model.size}",
            "stupid-backoff": f"backoff scores, α = {problem.alpha:g}",
            "interpolation": f"interpolation, weights {', '.join(f'{w:.4g}' for w in problem.weights)} from unigram up",
            "absolute-discounting": f"absolute discounting, d = {problem.discount:g}",
            "kneser-ney": f"Kneser-Ney smoothing, d = {problem.discount:g}",
        }
        counted = [f"{END} counts as a token."] if problem.order == 1 and problem.end_marker else []
        return [f"{ORDER_NAMES[problem.order - 1].capitalize()} model, {setting[problem.smoothing]}.", *counted]

    def _unigram_slips(self) -> list[Slip]:
        top, problem = self.top, self.model.problem
        by_types = Slip(
            "by-types",
            "That divides by the number of different words. Divide by all the tokens, repeats included.",
            instead(top.p, lambda w: top.count[w] / self.size.cell),
        )
        without_end = Slip(
            "total-without-end",
            f"That is right if {END} is not counted. Here it is predicted like any word, so it is in the total.",
            instead(top.p, lambda w: top.count[w] / (top.total.cell - len(self.model.sentences))),
            "convention",
        )
        return [by_types, *[without_end] * problem.end_marker] if problem.smoothing == "mle" else []

    def slips(self) -> list[Slip]:
        top, model = self.top, self.model
        if top.n == 1:
            return self._unigram_slips()

        def count_of(gram: Gram) -> Expr:
            ids = model.vocabulary.ids(gram)[None, :]
            return const(int(model.estimates(ids)[-1].seen[0]))

        def reversed_rule(row: int, w: int) -> Expr:
            gram = top.gram_at((row, w))
            return count_of(gram[::-1])

        def divided_by(denominator: Callable[[int], float]) -> Callable[[Cell, Expr], Expr]:
            return instead(top.p, lambda row, w: top.count[row, w] / denominator(w))

        @cache
        def junctions() -> Counter[Gram]:
            return Counter((first[-1], second[0]) for first, second in pairwise(model.sentences))

        slips = [
            Slip(
                "reversed",
                "The words were counted in the wrong order. The history comes first.",
                together(instead(top.count, reversed_rule), instead(top.total, lambda row: const(top.total[row].raw))),
            ),
            Slip(
                "across-sentences",
                "That also counts a pair from the end of one sentence into the next. N-grams stop at the edge.",
                instead(top.count, lambda *at: top.count_rule(*at) + junctions()[top.gram_at(at)]),
            ),
        ]
        if model.problem.smoothing == "mle":
            slips += [
                Slip(
                    "by-predicted-word",
                    "That divides by the count of the predicted word. Divide by the count of the history.",
                    divided_by(lambda w: int(np.sum(model.tokens == self.word_ids[w]))),
                ),
                Slip(
                    "by-all-tokens",
                    "That divides by all the n-grams, which gives a joint probability. Divide by the history's count.",
                    divided_by(lambda w: int(top.level.counts.sum())),
                ),
            ]
        return slips


_SHARING = {
    "mle": "Each probability is a count's share of its total, so they sum to 1. What was never seen gets 0.",
    "add-k": "Pretend every word was seen k more times. The total grows by k for each of the V words.",
    "stupid-backoff": "Use the share if the n-gram was seen; otherwise fall back on a shorter one. These are scores.",
    "interpolation": "First each order's plain estimate.",
    "absolute-discounting": "Take d from every seen count, and share what that frees by the lower order.",
    "kneser-ney": "Take d from every seen count, and share what that frees by how many contexts a word continues.",
}
