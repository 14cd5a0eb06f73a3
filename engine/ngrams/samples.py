"""Corpora small enough to count by hand."""

from random import Random

CORPUS = ["i like tea", "i like green tea", "you like green", "i drink tea"]

_FRAMES = [
    [["we", "we", "they"], ["eat", "eat", "cook"], ["", "hot"], ["rice", "soup"]],
    [["cats", "dogs"], ["see", "chase"], ["cats", "dogs", "birds"], ["", "", "run"]],
    [["i", "i", "you"], ["", "can"], ["read", "write"], ["", "code", "code"]],
    [["the"], ["", "old"], ["man", "boat"], ["sails", "sinks", "sails"]],
]


def sample_corpus(rng: Random) -> list[str]:
    """Four sentences on one pattern, so that words and pairs recur."""
    frame = rng.choice(_FRAMES)
    sentences: dict[str, None] = {}
    while len(sentences) < 4:
        sentences[" ".join(word for slot in frame if (word := rng.choice(slot)))] = None
    return list(sentences)
