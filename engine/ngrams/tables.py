"""A language model's counts and probabilities as tables, computed a block at a time as they are looked at."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.core import Axis, Cell, Expr, Grid, Slip, Spans, Step, Table, call, const, instead, over, stated
from engine.core.views import View
from engine.ngrams.counts import READING_ORDER_WORDS
from engine.ngrams.model import Estimate, Model

Gram = tuple[str, ...]
BLOCK = 256
LISTED_SOURCES = 12
ORDER_NAMES = ["unigram", "bigram", "trigram", "4-gram", "5-gram"]


class OrderTables:
    """The tables of one order. A position is (history, word), or (word) alone for unigrams."""

    def __init__(self, shared: "ModelTables", n: int, lower: "OrderTables | None") -> None:
        self.shared, self.model, self.n, self.lower = shared, shared.model, n, lower
        self.level, self.problem = self.model.levels[n - 1], self.model.problem
        self.is_top = n == self.problem.order
        self.continues = self.problem.smoothing == "kneser-ney" and not self.is_top
        self._list_histories()
        self._block = lru_cache(maxsize=512)(self._estimate_block)
        rows, h, w = ([self.histories], "{0} ", "{1}") if n > 1 else ([], "", "{0}")
        cells, given = [*rows, shared.words], f"{w} | {{0}}" if n > 1 else w
        c, after = "cont" if self.continues else "c", ' after "{0}"' if n > 1 else ""

        def table(name: str, axes: list[Axis], values: Any, rule: Callable[..., Expr], **how: Any) -> Table:
            return Table(name if self.is_top else f"{name}{n}", axes, values, rule, **how)

        counted = "how many different tokens come before" if self.continues else "how often the corpus has"
        self.count = table(
            "c",
            cells,
            self._entry("seen"),
            self._count_rule,
            about=f'{counted} "{h}{w}"',
            form=f"{c}({h}{w})",
            kind="count",
        )
        self.total = table(
            "total",
            rows,
            lambda *row: self.level.totals[self._id(*row)],
            self._total_rule,
            about=f"the sum of the counts of all words{after}",
            form=f"{c}({h}•)",
            heading="total" if n > 1 else "",
            kind="count",
        )
        self.helpers = [self.total]
        if n > 1 and self.problem.smoothing in ("absolute-discounting", "kneser-ney"):
            self.followers = table(
                "followers",
                rows,
                lambda row: self.level.followers[self._id(row)],
                self._followers_rule,
                about='how many different words follow "{0}"',
                form="followers({0})",
                kind="count",
            )
            d, about = self.problem.discount, 'the probability that discounting frees after "{0}"'
            self.freed = table(
                "lambda",
                rows,
                lambda row: d * self.followers[row].raw / total if (total := self.total[row].raw) else None,  # type: ignore[operator]
                lambda row: const(d, "d") / self.total[row] * self.followers[row],
                about=about,
                form="λ({0})",
            )
            self.helpers += [self.followers, self.freed]
        symbols = {"stupid-backoff": "S", "interpolation": "Pmle", "kneser-ney": "P" if self.is_top else "Pcont"}
        symbol = symbols.get(self.problem.smoothing, "P")
        what = "backoff score" if symbol == "S" else "probability"
        self.p = Table(
            symbol if self.is_top else f"{symbol}{n}",
            cells,
            self._entry("probability"),
            self._probability_rule,
            about=f'the {what} of "{w}"{after}',
            form=f"{symbol}({given})",
            kind="probability",
        )

    def _list_histories(self) -> None:
        seen, names = self.level.histories, self.model.vocabulary.names
        if len(self.model.vocabulary) > READING_ORDER_WORDS or self.n == 1:
            order = np.argsort(-self.level.totals[:-1], kind="stable")
        else:
            order = np.lexsort(seen.T[::-1])
        labels = dict.fromkeys(" ".join([names[word] for word in history]) for history in seen[order].tolist())
        asked = dict.fromkeys(gram[-self.n : -1] for gram in self.shared.grams)
        unseen = [history for history in asked if " ".join(history) not in labels]
        self.histories = Axis("history", [*labels, *map(" ".join, unseen)])
        self._ids = np.append(order, [-1] * len(unseen)).astype(int)
        extra = self.model.vocabulary.ids(word for history in unseen for word in history)
        self.history_words = np.vstack([seen[order], extra.reshape(len(unseen), self.n - 1)])

    def _id(self, row: int = 0) -> int:
        return int(self._ids[row])

    def grams_in(self, row: int, block: int) -> Array:
        words = self.shared.word_ids[block * BLOCK : (block + 1) * BLOCK]
        return np.column_stack([np.tile(self.history_words[row], (len(words), 1)), words])

    def _estimate_block(self, row: int, block: int) -> Estimate:
        return self.model.estimates(self.grams_in(row, block))[-1]

    def _entry(self, field: str) -> Callable[..., Any]:
        return lambda *at: getattr(self._block(at[0] if self.n > 1 else 0, at[-1] // BLOCK), field)[at[-1] % BLOCK]

    def position(self, gram: Sequence[str]) -> tuple[int, ...]:
        """Where the last n words of a longer gram stand in this order's tables."""
        word = self.shared.words.find(gram[-1])
        row = self.histories.find(" ".join(gram[-self.n : -1]))
        assert word is not None and row is not None
        return (row, word) if self.n > 1 else (word,)

    def gram_at(self, at: Sequence[int]) -> Gram:
        return (*(self.histories.labels[at[0]].split(" ") if self.n > 1 else ()), self.shared.words.labels[at[-1]])

    def _count_rule(self, *at: int) -> Expr:
        """Count again from the text itself, so that the places can be shown."""
        tokens, model = self.model.tokens, self.model
        *history, word = model.vocabulary.ids(self.gram_at(at))
        ends = np.flatnonzero(tokens == word) if word else np.empty(0, dtype=int)
        sentence = np.searchsorted(model.starts, ends, side="right") - 1
        ends = ends[ends - model.starts[sentence] >= self.n - 1 + self.continues]
        for back, earlier in enumerate(reversed(history), 1):
            ends = ends[tokens[ends - back] == earlier]
        if not len(ends):
            return stated(0, "No token ever comes before it" if self.continues else "It is nowhere in the corpus")
        if self.continues:
            before, first = np.unique(tokens[ends - self.n], return_index=True)
            listed = ", ".join(model.vocabulary.names[token] for token in before[:LISTED_SOURCES])
            places = [self.shared.token_at(end - self.n) for end in ends[first[:LISTED_SOURCES]]]
            return stated(
                len(before), f"Before it come: {listed}{' …' if len(before) > LISTED_SOURCES else ''}", places
            )
        places = [self.shared.token_at(end - back) for end in ends[:LISTED_SOURCES] for back in reversed(range(self.n))]
        lines = list(dict.fromkeys(place.labels[0] for place in places))
        more = " and later ones" if len(ends) > LISTED_SOURCES else ""
        return stated(len(ends), f"It stands in sentence{'s' if lines[1:] else ''} {', '.join(lines)}{more}", places)

    def _seen_after(self, *row: int) -> list[int]:
        return [] if self._id(*row) < 0 else (self.level.words_after(self._id(*row)) - 1).tolist()

    def _total_rule(self, *row: int) -> Expr:
        if not (words := self._seen_after(*row)):
            return stated(0, "The corpus never has this history before a word")
        return over("sum", "w", self.shared.words, lambda w: self.count[(*row, w)], only=words)

    def _followers_rule(self, row: int) -> Expr:
        words = self._seen_after(row)
        return stated(
            len(words), "These are the counts above 0 in its row", (self.count[row, w] for w in words[:LISTED_SOURCES])
        )

    def _probability_rule(self, *at: int) -> Expr:
        problem, count, total = self.problem, self.count[at], self.total[at[:-1]]
        word = self.shared.word_ids[at[-1]]
        if word == 0 or (word == self.model.vocabulary.outside and self.model.size <= len(self.model.vocabulary)):
            return stated(0, "The word is outside the vocabulary, so the model can never predict it")
        if problem.smoothing == "add-k":
            k = const(problem.k, "k")
            return (count + k) / (total + k * self.shared.size.cell)
        if self.lower is None or problem.smoothing == "mle":
            return count / total if total.value else (count / total).because("The history was never seen")
        lower = self.lower.p[self.lower.position(self.gram_at(at))]
        if problem.smoothing == "stupid-backoff":
            return count / total if count.value else (const(problem.alpha, "α") * lower).because("Unseen, so back off")
        if not total.value:
            return lower.because("The history was never seen, so the next lower order stands in")
        if problem.smoothing == "interpolation":
            return count / total
        return call("max", count - const(problem.discount, "d"), 0) / total + self.freed[at[0]] * lower

    def views(self) -> list[Grid]:
        name = ORDER_NAMES[self.n - 1]
        if self.n == 1:
            self.count.heading, self.p.heading = (table.form.partition("(")[0] for table in (self.count, self.p))
            return [Grid(f"{name}s", [self.count, self.p], across=len(self.shared.words) <= 8)]
        prefix = "" if self.is_top else f"{name} "
        title = f"{prefix}{self.p.form.partition('(')[0]}"
        return [
            Grid(f"{prefix}counts", [*self.helpers, self.count]),
            Grid(title if prefix else f"table {title}", [self.p]),
        ]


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
            about=top.p.about,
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
                    focus = order.count[row, (order._seen_after(row) or [0])[0]]
                    steps.append(
                        Step(f'Count each word that comes right after "{history}".', order.count.part(row), focus=focus)
                    )
            else:
                counting = "Count the different tokens before each" if order.continues else "Count every"
                steps.append(Step(f"{counting} {name}.", order.count))
            busiest = (0, (order._seen_after(0) or [0])[0]) if order.n > 1 else (0,)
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
        return [f"{ORDER_NAMES[problem.order - 1].capitalize()} model, {setting[problem.smoothing]}."]

    def slips(self) -> list[Slip]:
        top, model = self.top, self.model
        if top.n == 1:
            return []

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
                instead(top.count, reversed_rule),
            ),
            Slip(
                "across-sentences",
                "That also counts a pair from the end of one sentence to the start of the next. N-grams stop at the edge.",
                instead(top.count, lambda *at: top.count.rule(*at) + junctions()[top.gram_at(at)]),  # type: ignore[misc]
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
                    "That divides by all the n-grams in the corpus, which gives a joint probability. Divide by the history's count.",
                    divided_by(lambda w: int(top.level.counts.sum())),
                ),
            ]
        return slips


_SHARING = {
    "mle": "Each probability is a count's share of its total, so they sum to 1. What was never seen gets 0.",
    "add-k": "Pretend every word was seen k more times. The total grows by k for each of the V words.",
    "stupid-backoff": "Use the share where the n-gram was seen; otherwise fall back on a shorter one. These are scores.",
    "interpolation": "First each order's plain estimate.",
    "absolute-discounting": "Take d from every seen count, and share what that frees by the lower order.",
    "kneser-ney": "Take d from every seen count, and share what that frees by how many contexts a word continues.",
}
