"""Word alignment: IBM Model 1 trained by EM, and the joining of its two directions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from engine.arrays import Array
from engine.core.numbers import TIE
from engine.inputs import at_most

NULL = "NULL"
MOST_LINK_VISITS = 60_000_000
LONGEST_SENTENCE = 200

Pairs = Sequence[tuple[list[str], list[str]]]
Alignment = set[tuple[int, int]]  # (source position, target position)


@dataclass
class Links:
    """Every possible link of a corpus: each e token with each f token of its pair.

    The table t has an entry only for words that share a pair, so nothing grows with vocabulary × vocabulary.
    """

    f_words: list[str]
    e_words: list[str]
    keys: Array  # (entry), sorted: f id × number of e words + e id
    entry: Array  # (link): its entry of t
    token: Array  # (link): its e token
    starts: Array  # (token): its first link
    widths: Array  # (token): how many links it has
    bounds: list[int]  # pair p has the tokens from bounds[p] up to bounds[p + 1]
    null_word: bool

    @property
    def f_of(self) -> Array:
        return self.keys // len(self.e_words)

    @property
    def position(self) -> Array:
        """For each link, the place of its f token in the sentence, where NULL is −1."""
        return np.asarray(np.arange(len(self.token)) - self.starts[self.token] - self.null_word)


def check_size(pairs: Pairs, iterations: int, most_links: int) -> None:
    longest = max(len(side) for pair in pairs for side in pair)
    at_most(LONGEST_SENTENCE, longest, "The words of the longest sentence of pairs")
    links = sum((len(f) + 1) * len(e) for f, e in pairs)
    at_most(most_links, links, "The possible word links in pairs")
    at_most(MOST_LINK_VISITS, links * iterations, "The possible word links in pairs times iterations")


def possible_links(pairs: Pairs, null_word: bool) -> Links:
    f_ids: dict[str, int] = {}
    e_ids: dict[str, int] = {}
    fs = [[f_ids.setdefault(word, len(f_ids)) for word in [NULL] * null_word + f] for f, _ in pairs]
    es = [[e_ids.setdefault(word, len(e_ids)) for word in e] for _, e in pairs]
    grids = [np.add.outer(e, np.multiply(f, len(e_ids))).ravel() for f, e in zip(fs, es, strict=True)]
    keys, entry = np.unique(np.concatenate(grids), return_inverse=True)
    lengths = list(map(len, es))
    widths = np.repeat(list(map(len, fs)), lengths)
    token, bounds = np.repeat(np.arange(len(widths)), widths), np.cumsum([0, *lengths]).tolist()
    return Links(list(f_ids), list(e_ids), keys, entry, token, np.cumsum(widths) - widths, widths, bounds, null_word)


def uniform(links: Links) -> Array:
    return np.full(len(links.keys), 1 / len(links.e_words))


def expected_counts(links: Links, t: Array) -> Array:
    """The E-step. Each e token shares one count among the f tokens of its pair, in proportion to t(e | f)."""
    scores = t[links.entry]
    shares = scores / np.bincount(links.token, scores)[links.token]
    return np.bincount(links.entry, shares)


def relative_frequencies(links: Links, counts: Array) -> Array:
    """The M-step. Divide the counts of each f word by their total."""
    f = links.f_of
    return np.asarray(counts / np.bincount(f, counts)[f])


def em(links: Links, t: Array, iterations: int) -> Iterator[tuple[Array, Array]]:
    """The counts and the new table of each round."""
    for _ in range(iterations):
        counts = expected_counts(links, t)
        t = relative_frequencies(links, counts)
        yield counts, t


def log_likelihood(links: Links, t: Array) -> float:
    return float(np.log(np.bincount(links.token, t[links.entry]) / links.widths).sum())


def best_links(links: Links, scores: Array) -> list[list[int]]:
    """By pair and e token, the f position whose link scores most. NULL is −1, and ties go left."""
    is_best = scores >= np.maximum.reduceat(scores, links.starts)[links.token] * (1 - TIE)
    best = np.minimum.reduceat(np.where(is_best, links.position, len(scores)), links.starts).tolist()
    return [best[low:high] for low, high in pairwise(links.bounds)]


def _one_way(pairs: Pairs, iterations: int) -> list[list[int]]:
    links = possible_links(pairs, null_word=True)
    t = uniform(links)
    for _ in range(iterations):
        t = relative_frequencies(links, expected_counts(links, t))
    # Model 1 cannot tell two copies of a word apart. Let the one nearer the diagonal win such ties.
    along_e = np.concatenate([(np.arange(len(e)) + 0.5) / len(e) for _, e in pairs])[links.token]
    along_f = (links.position + 0.5) / (links.widths[links.token] - 1)
    return best_links(links, t[links.entry] * (1 - 1e-4 * np.abs(along_e - along_f)))


def joined(forward: Alignment, backward: Alignment) -> Alignment:
    """Grow-diag-final-and: start from the links that both directions found, and add others where a word has none."""
    kept, doubtful = forward & backward, sorted(forward ^ backward)
    sources, targets = {i for i, _ in kept}, {j for _, j in kept}

    def keep(i: int, j: int) -> None:
        kept.add((i, j))
        sources.add(i)
        targets.add(j)

    size = -1
    while size < len(kept):
        size = len(kept)
        for i, j in doubtful:
            around = product((i - 1, i, i + 1), (j - 1, j, j + 1))
            if (i not in sources or j not in targets) and not kept.isdisjoint(around):
                keep(i, j)
    for i, j in doubtful:
        if i not in sources and j not in targets:
            keep(i, j)
    return kept


def align(pairs: Pairs, iterations: int) -> list[Alignment]:
    """Model 1 gives each word of one side a single link. Run both ways, it can link several words to several."""
    forward, backward = _one_way(pairs, iterations), _one_way([(e, f) for f, e in pairs], iterations)
    return [
        joined({(i, j) for j, i in enumerate(one) if i >= 0}, {(i, j) for i, j in enumerate(other) if j >= 0})
        for one, other in zip(forward, backward, strict=True)
    ]
