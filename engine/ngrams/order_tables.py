"""The counts and probabilities of one order as tables, computed a block at a time as they are looked at."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import Array
from engine.core import Axis, Expr, Grid, Table, call, const, over, stated
from engine.ngrams.counts import READING_ORDER_WORDS
from engine.ngrams.model import Estimate

if TYPE_CHECKING:
    from engine.ngrams.tables import ModelTables

Gram = tuple[str, ...]
BLOCK = 256
LISTED_SOURCES = 12
SUMMED_TERMS = 200  # a longer row's total names its largest counts and lumps the rest
ORDER_NAMES = ["unigram", "bigram", "trigram", "4-gram", "5-gram"]


class OrderTables:
    """The tables of one order. A position is (history, word), or (word) alone for unigrams."""

    def __init__(self, shared: ModelTables, n: int, lower: OrderTables | None) -> None:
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
            self.count_rule,
            about=f'{counted} "{h}{w}"',
            form=f"{c}({h}{w})",
            kind="count",
        )
        self.total = table(
            "total",
            rows,
            lambda *row: self.level.totals[self._id(*row)],
            self._total_rule,
            about=f"the sum of the {'continuation ' * self.continues}counts of all words{after}",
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
                lambda row: d * self.followers[row].number / total if (total := self.total[row].number) else None,
                lambda row: const(d, "d") / self.total[row] * self.followers[row],
                about=about,
                form="λ({0})",
            )
            self.helpers += [self.followers, self.freed]
        symbols = {"stupid-backoff": "S", "interpolation": "Pmle", "kneser-ney": "P" if self.is_top else "Pcont"}
        symbol = symbols.get(self.problem.smoothing, "P")
        kinds = {"S": "backoff score", "Pmle": "unsmoothed probability", "Pcont": "continuation probability"}
        what = kinds.get(symbol, "probability")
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

    def count_rule(self, *at: int) -> Expr:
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

    def seen_after(self, *row: int) -> list[int]:
        return [] if self._id(*row) < 0 else (self.level.words_after(self._id(*row)) - 1).tolist()

    def _total_rule(self, *row: int) -> Expr:
        if not (words := self.seen_after(*row)):
            return stated(0, "The corpus never has this history before a word")
        if len(words) <= SUMMED_TERMS:
            return over("sum", "w", self.shared.words, lambda w: self.count[(*row, w)], only=words)
        counts = self.level.count(np.array(self._id(*row)), np.array(words) + 1)
        largest, others = np.split(np.argsort(-counts, kind="stable"), [5])
        rest = const(int(counts[others].sum()), f"the {len(others):,} other counts")
        return call("sum", *(self.count[(*row, words[at])] for at in largest), rest)

    def _followers_rule(self, row: int) -> Expr:
        words = self.seen_after(row)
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
