"""Feature templates: what a log-linear tagger may notice about a word and its surroundings."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.inputs import END, START

LONGEST_AFFIX = 3


def shape(word: str) -> str:
    """X for capitals, x for other letters and d for digits, each run written once: McCoy is XxXx."""
    marks = ("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", "".join(marks))


def _affix_lengths(word: str) -> range:
    return range(1, min(LONGEST_AFFIX, len(word) - 1) + 1)


def _neighbours(words: Sequence[str], t: int) -> list[str]:
    before, after = words[t - 1].lower() if t else START, words[t + 1].lower() if t + 1 < len(words) else END
    return [f"before={before}", f"after={after}"]


TEMPLATES: dict[str, Callable[[Sequence[str], int], list[str]]] = {
    "word": lambda words, t: [words[t]],
    "lower": lambda words, t: [f"lower={words[t].lower()}"],
    "prefix": lambda words, t: [f"prefix={words[t][:n].lower()}" for n in _affix_lengths(words[t])],
    "suffix": lambda words, t: [f"suffix={words[t][-n:].lower()}" for n in _affix_lengths(words[t])],
    "shape": lambda words, t: [f"shape={shape(words[t])}"],
    "neighbours": _neighbours,
}
USUAL_TEMPLATES = ("word", "suffix", "shape", "neighbours")


def features_of(words: Sequence[str], templates: Sequence[str]) -> list[dict[str, float]]:
    """For each position, the features that fire there and their values."""
    return [dict(Counter(name for each in templates for name in TEMPLATES[each](words, t))) for t in range(len(words))]


class Firing(NamedTuple):
    """A sentence's features by number. The arrays have an entry for each feature at each position."""

    length: int
    position: Array
    feature: Array
    value: Array


def numbered(found: Sequence[Mapping[str, float]], numbers: Mapping[str, int]) -> Firing:
    """A feature without a number has no weight, and is left out."""
    rows = [(t, numbers[name], x) for t, here in enumerate(found) for name, x in here.items() if name in numbers]
    position, feature, value = np.array(rows, dtype=float).reshape(-1, 3).T
    return Firing(len(found), position.astype(int), feature.astype(int), value)
