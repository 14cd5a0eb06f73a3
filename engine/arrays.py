"""Array helpers that kernels share, among them the one rule for ties."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.core.numbers import CANCELLED, TIE

Array: TypeAlias = NDArray[Any]

_SLAB_ROWS = 128


def first_best(scores: Array, *, logs: bool = False) -> Array:
    """The position of the largest score along the first axis. Near-ties go to the first."""
    best = scores.max(axis=0)
    slack = TIE if logs else TIE * np.abs(best)
    return np.asarray(np.argmax(scores >= best - slack, axis=0))


def largest_first(scores: Array, most: int) -> list[int]:
    """The positions of the largest few, without sorting the rest. Ties go to the first."""
    least = np.partition(scores, -min(most, len(scores)))[-min(most, len(scores))]
    leaders = np.flatnonzero(scores >= least)
    return list(map(int, leaders[np.argsort(-scores[leaders], kind="stable")][:most]))


def clean_sum(terms: Array) -> Array:
    """Sum along the last axis. Terms that cancel give exactly 0, as they do on paper."""
    total = terms.sum(axis=-1)
    return np.where(np.abs(total) <= CANCELLED * np.abs(terms).max(axis=-1), 0.0, total)


def clean_product(left: Array, right: Array, plus: Array | float = 0.0) -> Array:
    """left @ right + plus. Terms that cancel give exactly 0, as they do on paper."""
    total = (left @ right if right.flags.aligned else _product_by_slabs(left, right)) + plus
    if total.dtype == np.float32:  # a published model: nobody works it on paper, and its weights are too many to copy
        return np.asarray(total)
    return np.where(np.abs(total) <= CANCELLED * (np.abs(left) @ np.abs(right)), 0.0, total)


def _product_by_slabs(left: Array, right: Array) -> Array:
    """For a matrix mapped from odd addresses. numpy would copy it whole; a slab stays in the processor's cache."""
    stored = right.T if right.flags.f_contiguous else right
    slabs = [slice(start, start + _SLAB_ROWS) for start in range(0, len(stored), _SLAB_ROWS)]
    if stored is right:
        return np.asarray(sum(left[..., slab] @ stored[slab].copy() for slab in slabs))
    return np.concatenate([left @ stored[slab].copy().T for slab in slabs], axis=-1)


def log(probabilities: Any) -> Array:
    """The natural log, with ln 0 = −∞."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probabilities))


def sigmoid(x: Any) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -x)))  # 1 / (1 + e^−x), without overflow


def softmax(scores: Array) -> Array:
    """Along the last axis. Taking off the largest score changes nothing and cannot overflow."""
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def log_softmax(scores: Array) -> Array:
    """Along the last axis. It stays finite where a probability is too small to hold. A row that is all −∞ stays so."""
    largest = scores.max(axis=-1, keepdims=True)
    shifted = scores - np.where(largest > -np.inf, largest, 0)
    others = np.exp(shifted)
    np.put_along_axis(others, shifted.argmax(axis=-1, keepdims=True), 0, -1)  # beside its 1 they could be rounded away
    return np.asarray(shifted - np.log1p(others.sum(axis=-1, keepdims=True)))


def or_zeros(given: Any, *shape: int) -> Array:
    return np.zeros(shape) if given is None else np.array(given, dtype=float)


def _opens_run(ordered: Array) -> Array:
    return np.concatenate([np.ones(min(len(ordered), 1), bool), ordered[1:] != ordered[:-1]])


def distinct(keys: Array) -> Array:
    """The different keys in order. For millions of integers, sorting is several times faster than np.unique."""
    ordered = np.sort(keys)
    return np.asarray(ordered[_opens_run(ordered)])


def ranked(keys: Array) -> tuple[Array, Array]:
    """The different keys in order, and each key's position among them. Keys are 64-bit integers from 0."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys)
        ordered = keys[order]
    else:  # a key that carries its own place needs only a sort, which is much faster than argsort
        ordered = keys << bits | np.arange(len(keys))
        ordered.sort()
        order = ordered & (1 << bits) - 1
        ordered >>= bits
    is_new, ranks = _opens_run(ordered), np.empty(len(keys), np.int32)
    ranks[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return ordered[is_new], ranks
