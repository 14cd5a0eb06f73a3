"""Damaged versions of a problem, as a slip of the hand or a bad paste makes them."""

import math
import re

from engine import catalog
from engine.inputs.writing import key_as_text

NUMBERS = [-1, 0, 0.5, 1, 2, 7, -1e12, 1e9, 1e12, 1e-300, 1e308, 10**400, math.nan, math.inf]
STRANGERS = [None, "", " ", "?", "<s>", "{0}", "a b", "\0", "\ud800", True, 3, [], [[]], [None], {}, {"a": {}}]
PIECES = [
    "",
    "-1",
    "0",
    "1e9",
    "1e999",
    "nan",
    "x",
    ",",
    ";",
    "|",
    "\n",
    "(",
    "]",
    '"',
    "=",
    "/",
    "{",
    "\\",
    "9" * 5_000,
]


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def _scaled(value, factor):
    if isinstance(value, dict):
        return {key: _scaled(inner, factor) for key, inner in value.items()}
    if isinstance(value, list):
        return [_scaled(inner, factor) for inner in value]
    return value * factor if type(value) in (int, float) and abs(value) < 1e100 else value


def _damaged_text(text, rng):
    pieces = re.findall(r"[\w.]+|\W", text) or [""]
    at = rng.randrange(len(pieces))
    before, piece, after = "".join(pieces[:at]), pieces[at], "".join(pieces[at + 1 :])
    swapped = before + rng.choice(PIECES) + after
    return rng.choice([swapped, swapped, swapped, before, after, before + piece * 2 + after, piece * 3_000 + after])


def _damaged_collection(value, rng):
    items = list(value.items()) if isinstance(value, dict) else list(enumerate(value))
    at = rng.randrange(len(items))
    key, inner = items[at]
    match rng.randrange(9):
        case 0:
            del items[at]
        case 1:
            items = [items[at]]
        case 2:
            items.append((rng.choice(["", "new", "<s>", "{"]), inner))
        case 3:
            items = [(label, inner) for label, _ in items]
        case 4:
            return _scaled(value, rng.choice([0, -1, 1e3, 1e9, 1e-200]))
        case _:
            items[at] = key, damaged_value(inner, rng)
    return dict(items) if isinstance(value, dict) else [inner for _, inner in items]


def damaged_value(value, rng):
    if rng.random() < 0.15:
        return rng.choice([*STRANGERS, [value], nested(2_000)])
    if isinstance(value, str):
        return _damaged_text(value, rng)
    if isinstance(value, dict | list) and value and value != nested(1) and not _is_deep(value):
        return _damaged_collection(value, rng)
    return not value if isinstance(value, bool) else rng.choice(NUMBERS)


def _is_deep(value):
    for _ in range(10):
        value = value[0] if isinstance(value, list) and value else None
    return value is not None


def damaged(name, rng):
    """The example or a sample, with one or two keys damaged: as values, or as the editor would show them."""
    algorithm = catalog.load(name)
    model = algorithm.problem
    whole = (
        algorithm.example if rng.random() < 0.6 else algorithm.sample(rng) | dict(rng.choice(algorithm.asks).settings)
    )
    data = dict(whole)
    for _ in range(rng.choice([1, 1, 2])):
        key = rng.choice(list(whole if rng.random() < 0.6 else model.model_fields))
        value = whole.get(key, model.model_fields[key].default)
        if model.choices(key) and rng.random() < 0.8:
            data[key] = rng.choice(model.choices(key))
        elif key in whole and rng.random() < 0.3:
            data[key] = _damaged_text(key_as_text(model, key, value), rng)
        elif value is None and rng.random() < 0.5:  # under the wrong key
            data[key] = rng.choice(list(whole.values()))
        else:
            data[key] = damaged_value(value, rng)
    return data
