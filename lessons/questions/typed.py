"""Read an answer as people type it. Unreadable text raises InputError, and costs no attempt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from engine.core.arithmetic import LONGEST, readings
from engine.core.numbers import Value, close, rounded
from engine.errors import InputError, quoted

_YES_OR_NO = {"y": "yes", "true": "yes", "n": "no", "false": "no"}
_ARROW = r"→|->|=>"


def entries(text: str, key: Sequence[Value]) -> list[list[Value]]:
    """For each entry of the key, every value that the text may mean there, likeliest first."""
    if len(text) > max(LONGEST, 40 * len(key)):
        raise InputError(f"That answer is too long: {len(text):,} characters.")
    if not text.strip():
        raise InputError("The answer is empty.")
    if all(isinstance(value, Decimal) and value.is_nan() for value in key):
        # Saying that a path "is not a number" would give away that there is none.
        with suppress(InputError):
            return [list(number(text))] * len(key)
        return [[text.strip()]] * len(key)
    parts = [text.strip()] if len(key) == 1 else _parts(text, key)
    return [
        _labels(part, value) if isinstance(value, str) else list(number(part))
        for part, value in zip(parts, key, strict=True)
    ]


def number(text: str) -> list[Decimal]:
    """In a chain such as "v = 2/6 ≈ 0.33" the last link is the answer, and earlier ones count if they round to it."""
    *earlier, last = [link for link in re.split(r"[=≈~]", text.strip().rstrip(".")) if link.strip()] or [text]
    values = readings(last)
    for link in earlier[-4:]:
        with suppress(InputError):
            values += [value for value in readings(link) if rounds_to(value, values[0])]
    return values


def figures(value: Decimal) -> int:
    return len(value.as_tuple().digits)


def rounds_to(value: Value, typed: Decimal) -> bool:
    return typed.is_finite() and close(rounded(value, figures(typed)), typed)


def _labels(text: str, key: str) -> list[Value]:
    bare = text.rpartition("=")[2].strip().strip("'\"`‘’“”[]()") or text
    spellings = [text, bare, bare.rpartition("/")[2]]  # fish/N
    if key in _YES_OR_NO.values():
        spellings.append(_YES_OR_NO.get(bare.lower(), bare))
    return list(dict.fromkeys(spelling for spelling in spellings if spelling))


def _parts(text: str, key: Sequence[Value]) -> list[str]:
    """Try the usual separators in turn, and take the one that gives as many entries as the key has."""
    count, words = len(key), isinstance(key[0], str)
    bare = re.sub(r"^[^=,;]*=(?!>)", "", text).strip()
    if re.fullmatch(r"\([^()]*\)|\(.*[,;].*\)", bare):
        bare = bare[1:-1]
    bare = re.sub(r"[\[\]]", " ", bare).strip(" ,;")
    spaced = r"[\s,;]+|" + _ARROW if words else r"[,;]?\s+"
    cuts = [
        [part.strip() for part in re.split(mark, bare) if part.strip()]
        for mark in (r";|\n", r"[,;]\s", spaced, r"[,;]", r"[\s,;]+")
    ]
    if words:
        cuts = [text.split(), cuts[2], bare.split("-")]
        if any(re.search(_ARROW + "|[,;]$", part) for part in cuts[0]):
            del cuts[0]
        if all(len(str(label)) == 1 for label in key) and bare.isalnum():
            cuts.append(list(bare))
    if (parts := next((cut for cut in cuts if len(cut) == count), None)) is None:
        given = len(re.split(spaced, bare))
        raise InputError(f"{quoted(text.strip())} has {given} of the {count} entries that are asked for.")
    return parts
