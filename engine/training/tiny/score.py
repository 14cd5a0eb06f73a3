"""An accuracy on held-out sentences, beside a trivial method's."""

from typing import NamedTuple

TEST_SEED = 1
BASELINE_SENTENCES = 10_000


class Score(NamedTuple):
    task: str
    accuracy: float
    baseline: str
    baseline_accuracy: float
