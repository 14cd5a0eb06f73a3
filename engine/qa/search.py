"""Answering from text: rank the passages by tf-idf, then pick out the phrases of the right type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.qa.mentions import NAME, PERSON, PLACE, TITLE, Mention, mentions_in, passes, wanted_kind
from engine.qa.words import key_of, term_of, terms_of, tokens_of
from engine.vectors.weighting import term_counts, tfidf

# Last words that do not stand for the whole name: a question about a sea may be answered by the Black Sea.
_HEADS = ("sea", "ocean", "canal", "river", "lake", "island", "street", "park", "desert", "war", "tower", "bridge")


@dataclass(eq=False)
class Collection:
    tokens: list[list[str]]  # (passage, position)

    @cached_property
    def terms(self) -> list[list[str]]:
        return [[term_of(token) for token in passage] for passage in self.tokens]

    @cached_property
    def mentions(self) -> list[list[Mention]]:
        common = {token for passage in self.tokens for token in passage if token.islower()}
        return [list(mentions_in(passage, common)) for passage in self.tokens]


@lru_cache(maxsize=4)
def collection_of(passages: tuple[str, ...]) -> Collection:
    return Collection([tokens_of(passage) for passage in passages])


class Ranking(NamedTuple):
    terms: Mapping[str, str]  # each stem, with the question's word for it
    tf: Array  # (passage, term)
    df: Array  # (term)
    idf: Array  # (term)
    scores: Array  # (passage)
    order: list[int]  # the passages that hold a term, best first


def rank_passages(collection: Collection, terms: Mapping[str, str]) -> Ranking:
    """A passage scores tf × idf for each term of the query. Ties go to the earlier passage."""
    weighed = tfidf(term_counts(collection.terms, list(terms)), tf="count", idf="plain", base=10)
    tf, scores = weighed.tf.T.astype(int), weighed.weights.sum(axis=0)
    order = [int(p) for p in np.argsort(-scores.round(9), kind="stable") if tf[p].any()]
    return Ranking(terms, tf, weighed.df.astype(int), weighed.idf, scores, order)


class Sighting(NamedTuple):
    """A possible answer at one place in the text."""

    mention: Mention
    passage: int
    distances: Mapping[int, int]  # term → tokens from the phrase to its nearest use in the same sentence
    nearness: float


def sighting(collection: Collection, ranking: Ranking, passage: int, mention: Mention) -> Sighting:
    """Each query term in the same sentence adds its idf, divided by how far away it stands."""
    span, words = mention.span, collection.terms[passage]
    distances = {}
    for t, term in enumerate(ranking.terms):
        places = [at for at in mention.sentence if words[at] == term and at not in span]
        if places:
            distances[t] = min(max(span.start - at, at - span[-1]) for at in places)
    return Sighting(mention, passage, distances, float(sum(ranking.idf[t] / far for t, far in distances.items())))


def is_news(text: str, ranking: Ranking) -> bool:
    """A question does not hold its own answer. A name is known by its last word: Austen is Jane Austen."""
    own = [term for term in map(term_of, key_of(text)) if term]
    is_short_name = len(own) > 1 and own[-1] in ranking.terms and ranking.terms[own[-1]] not in _HEADS
    return bool(own) and not set(own) <= set(ranking.terms) and not (is_short_name and text[0].isupper())


def sightings(collection: Collection, ranking: Ranking, top: int) -> list[Sighting]:
    return [
        sighting(collection, ranking, passage, mention)
        for passage in ranking.order[:top]
        for mention in collection.mentions[passage]
        if is_news(mention.text, ranking)
    ]


def total(ranking: Ranking, seen: Sighting) -> float:
    return float(ranking.scores[seen.passage]) + seen.nearness


def best_first(ranking: Ranking, seen: Sequence[Sighting]) -> list[Sighting]:
    """Each phrase once, where it scores most."""
    best: dict[str, Sighting] = {}
    for each in sorted(seen, key=lambda each: (-round(total(ranking, each), 9), each.mention.text)):
        best.setdefault(each.mention.text, each)
    return list(best.values())


def answers_from_text(collection: Collection, question: str, top: int = 3) -> list[str]:
    """The answer type is a hard filter: a phrase of another type is out, however well it scores."""
    tokens = tokens_of(question)
    ranking, (wanted, _) = rank_passages(collection, terms_of(tokens)), wanted_kind(tokens)
    fitting = [each for each in sightings(collection, ranking, top) if passes(each.mention.kind, wanted)]
    return [each.mention.text for each in best_first(ranking, fitting)]


def is_name(mention: Mention) -> bool:
    return mention.kind in (PERSON, PLACE, TITLE, NAME)
