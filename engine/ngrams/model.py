"""An n-gram language model: its settings, and its estimates under each smoothing."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from engine.arrays import Array
from engine.errors import InputError
from engine.inputs import END, START, Corpus, Positive, Probability, TextProblem, Vector, Whole, at_most, check_length
from engine.inputs.fields import SUM_TOLERANCE
from engine.ngrams.counts import Vocabulary, continuation_counts, count_ngrams, look_up

Smoothing = Literal["mle", "add-k", "stupid-backoff", "interpolation", "absolute-discounting", "kneser-ney"]

MOST_NGRAMS = 8_000_000


class ModelProblem(TextProblem):
    corpus: Corpus = Field(description="The training text, one sentence per line.")
    order: Whole = Field(2, ge=1, le=5, description="n: 1 for unigrams, 2 for bigrams, and so on up to 5.")
    smoothing: Smoothing = Field("mle", description="How counts become probabilities.")
    start_marker: bool = Field(True, description="Put n − 1 <s> before each sentence.")
    end_marker: bool = Field(True, description="Put one </s> after each sentence.")
    unk_min_count: Whole | None = Field(None, ge=1, description="Words seen less often than this become <UNK>.")
    k: Positive = Field(1.0, description="For add-k: what is added to each count.")
    vocabulary_size: Whole | None = Field(None, ge=1, description="For add-k: a V to use in place of the corpus's.")
    alpha: Positive = Field(0.4, le=1, description="For stupid-backoff: the factor paid at each step down.")
    lambdas: Vector | None = Field(None, description="For interpolation: a weight per order, unigram first.")
    discount: Probability = Field(0.75, description="For absolute-discounting and kneser-ney: d.")

    def check(self) -> None:
        if self.smoothing == "interpolation" and self.lambdas is not None:
            check_length("lambdas", self.lambdas, self.order, f"order is {self.order}", "weights")
            if min(self.lambdas) < 0 or abs(sum(self.lambdas) - 1) > SUM_TOLERANCE:
                raise InputError(
                    f"lambdas must not be negative and must sum to 1; they sum to {sum(self.lambdas):.4g}."
                )

    @property
    def weights(self) -> list[float]:
        return self.lambdas or [1 / self.order] * self.order

    def padded(self, sentence: list[str]) -> list[str]:
        return [START] * (self.order - 1) * self.start_marker + sentence + [END] * self.end_marker


class Estimate(NamedTuple):
    """One order's view of some n-grams; each array has an entry per n-gram."""

    seen: Array
    total: Array
    probability: Array


class Model:
    def __init__(self, problem: ModelProblem) -> None:
        self.problem = problem
        self.sentences = problem.sentences(problem.corpus)
        padding = len(problem.padded([])) * len(self.sentences)
        at_most(
            MOST_NGRAMS, (sum(map(len, self.sentences)) + padding) * problem.order, "The tokens of corpus times order"
        )
        self.vocabulary = Vocabulary(self.sentences, problem.end_marker, problem.unk_min_count)
        padded = list(map(problem.padded, self.sentences))
        self.tokens = self.vocabulary.ids(chain.from_iterable(padded))
        self.lengths = np.array(list(map(len, padded)), dtype=int)
        if not padded or self.lengths.max() < problem.order:
            raise InputError(f"corpus has no sentence long enough to hold an n-gram of order {problem.order}.")
        self.starts = np.cumsum(self.lengths) - self.lengths
        depth = np.arange(len(self.tokens)) - np.repeat(self.starts, self.lengths)
        self.levels = count_ngrams(self.tokens, depth, problem.order, self.vocabulary.outside + 1)
        if problem.smoothing == "kneser-ney":
            for lower, higher in pairwise(self.levels):
                lower.counts = continuation_counts(lower, higher)
        self.size = (problem.vocabulary_size if problem.smoothing == "add-k" else None) or len(self.vocabulary)

    def history_ids(self, histories: Array) -> Iterator[Array]:
        """For each order from 1 up, the id of the histories' last n − 1 words, −1 where unseen."""
        ids = np.zeros(len(histories), dtype=np.int64)
        yield ids
        for back, level in enumerate(self.levels[1 : histories.shape[1] + 1], 1):
            ids = look_up(level.history_keys, np.where(ids < 0, -1, ids * level.base + histories[:, -back]))
            yield ids

    def estimates(self, grams: Array) -> list[Estimate]:
        """Estimate each row of word ids at every order, lowest first. Each order may lean on the one below."""
        problem, words = self.problem, grams[:, -1]
        outside = ((words == self.vocabulary.outside) & (self.size <= len(self.vocabulary))) | (words == 0)
        found: list[Estimate] = []
        for level, history in zip(self.levels, self.history_ids(grams[:, :-1]), strict=False):
            count, total = level.count(history, words), level.totals[history]
            with np.errstate(invalid="ignore", divide="ignore"):
                p = count / total  # maximum likelihood; undefined after an unseen history
                if problem.smoothing == "add-k":
                    p = (count + problem.k) / (total + problem.k * self.size)
                elif found and problem.smoothing == "stupid-backoff":
                    p = np.where(count > 0, p, problem.alpha * found[-1].probability)
                elif found and problem.smoothing != "mle":
                    lower, d = found[-1].probability, problem.discount
                    if problem.smoothing != "interpolation":
                        p = (np.maximum(count - d, 0) + d * level.followers[history] * lower) / total
                    p = np.where(total > 0, p, lower)
            found.append(Estimate(count, total, np.where(outside, 0.0, p)))
        return found

    def probabilities(self, grams: Array) -> Array:
        """P(last word | the words before it) for each row of `order` word ids."""
        by_order = [estimate.probability for estimate in self.estimates(grams)]
        return np.asarray(
            np.dot(self.problem.weights, by_order) if self.problem.smoothing == "interpolation" else by_order[-1]
        )
