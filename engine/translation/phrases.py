"""Phrase pairs: cut out of word-aligned sentences, counted, and turned into probabilities."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.inputs import at_most
from engine.translation.alignment import Alignment, Pairs

MOST_PHRASES = 1_000_000

PhrasePair = tuple[str, str]  # source, target


class Box(NamedTuple):
    source: range
    target: range


def reach(links: Alignment, target: range) -> range:
    """The shortest run of source words that holds every link of these target words."""
    linked = [i for i, j in links if j in target]
    return range(min(linked), max(linked) + 1) if linked else range(0)


def target_runs(length: int, max_length: int) -> list[range]:
    return [range(low, high) for low in range(length) for high in range(low + 1, min(low + max_length, length) + 1)]


def extract(links: Alignment, source_length: int, target_length: int, max_length: int) -> Iterator[Box]:
    """Every box on the alignment grid that holds a link, and that no link leaves."""
    aligned = {i for i, _ in links}
    for target in target_runs(target_length, max_length):
        source = reach(links, target)
        if not 0 < len(source) <= max_length or any(i in source and j not in target for i, j in links):
            continue
        # Words without a link may join the phrase at either edge.
        first, last = source.start, source.stop
        while first > 0 and first - 1 not in aligned:
            first -= 1
        while last < source_length and last not in aligned:
            last += 1
        for start in range(first, source.start + 1):
            for stop in range(source.stop, min(last, start + max_length) + 1):
                yield Box(range(start, stop), target)


def words_in(sentence: Sequence[str], run: range) -> str:
    return " ".join(sentence[run.start : run.stop])


def count_phrases(pairs: Pairs, alignments: Sequence[Alignment], max_length: int) -> Counter[PhrasePair]:
    counts: Counter[PhrasePair] = Counter()
    for (source, target), links in zip(pairs, alignments, strict=True):
        boxes = extract(links, len(source), len(target), max_length)
        counts.update((words_in(source, box.source), words_in(target, box.target)) for box in boxes)
        at_most(MOST_PHRASES, len(counts), "The different phrases in pairs, up to max_length,")
    return counts


def phrase_probabilities(counts: Mapping[PhrasePair, float]) -> dict[PhrasePair, float]:
    """φ(s | t) = count(s, t) / Σ over s' of count(s', t). The channel runs from target to source."""
    totals: dict[str, float] = {}
    for (_, target), count in counts.items():
        totals[target] = totals.get(target, 0) + count
    return {(source, target): count / totals[target] for (source, target), count in counts.items()}
