"""A trained MEMM or CRF: its tags, its strongest features and its stepper."""

from collections.abc import Sequence

import numpy as np

from engine import catalog
from engine.arrays import Array
from engine.catalog import Run
from engine.labs.lab import Parameters
from engine.labs.results import Item, Sheet
from engine.labs.tag.batches import by_sentence, decode
from engine.labs.tag.features import feature_numbers
from engine.labs.tag.task import words_of
from engine.labs.tag.training import LogLinearSettings
from engine.sequence.features import features_of
from engine.sequence.lattice import Lattice, posteriors

STRONGEST = 5


class LogLinearTagger:
    """A path's weight is exp of its score, unless a subclass normalises on the way."""

    algorithm = "crf"

    def __init__(self, parameters: Parameters, settings: LogLinearSettings) -> None:
        self.tags, self.features = list(parameters["tags"]), list(parameters["features"])
        self.words, self.templates = set(parameters["words"]), settings.templates
        self.numbers = {name: at for at, name in enumerate(self.features)}
        self.weights: Array = parameters["weights"].reshape(len(self.features), len(self.tags))
        moves = parameters["moves"].reshape(len(self.tags) + 2, len(self.tags))
        self.move, self.start, self.end = moves[:-2], moves[-2], moves[-1]

    def knows(self, word: str) -> bool:
        return word in self.words

    def lattice(self, sentences: Sequence[Sequence[str]]) -> Lattice:
        """Its emissions run through all the sentences."""
        found = feature_numbers(sentences, self.templates, lambda name: self.numbers.get(name, 0))
        emit = np.zeros((len(found), len(self.tags)))
        for features in found.T:
            emit += self.weights.take(features, axis=0)
        return Lattice(self.start, self.move, emit, self.end)

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        lengths = list(map(len, sentences))
        return by_sentence(decode(lengths, *self.lattice(sentences)), self.tags, lengths)

    def confidence(self, words: Sequence[str]) -> list[list[float]]:
        return list(np.exp(posteriors(self.lattice([words])).states).tolist())

    def overview(self) -> list[Sheet]:
        strongest = np.argsort(-self.weights.T, axis=1, kind="stable")[:, :STRONGEST]
        rows = [
            (tag, " ".join(self.features[at] for at in strongest[j] if self.weights[at, j] > 0))
            for j, tag in enumerate(self.tags)
        ]
        return [Sheet("What points to each tag", ["tag", "its strongest features"], rows)]

    def worked(self, item: Item) -> Run:
        """With the weights of this sentence's features. No other weight touches its scores."""
        words, right = words_of(item, self), [true for true, _ in item.pairs]
        names = [name for here in features_of(words, self.templates) for name in here if name in self.numbers]
        weights = self.weights[[self.numbers[name] for name in names]].T.tolist()

        def by_tag(values: Array) -> dict[str, float]:
            return dict(zip(self.tags, values.tolist(), strict=True))

        emission = {tag: dict(zip(names, row, strict=True)) for tag, row in zip(self.tags, weights, strict=True)}
        problem = {
            "words": words,
            "labels": self.tags,
            "templates": self.templates,
            "start": by_tag(self.start),
            "transition": {tag: by_tag(row) for tag, row in zip(self.tags, self.move, strict=True)},
            "emission": emission if names else None,
            "end": by_tag(self.end),
            "tags": right if right and set(right) <= set(self.tags) else None,
        }
        return catalog.run(self.algorithm, problem)
