"""Field types for input models. Each takes its JSON form, or a string as a student would type it."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from engine.core.arithmetic import readings
from engine.errors import InputError, quoted
from engine.inputs import limits, pasted


def _number(given: Any) -> float:
    if isinstance(given, str):
        given = readings(given)[0]
    elif isinstance(given, bool) or not isinstance(given, int | float):
        raise InputError(f"{quoted(given)} is not a number.")
    if given != given or not -limits.MAGNITUDE <= given <= limits.MAGNITUDE:
        raise InputError(f"{quoted(given)} must be a finite number between −1e12 and 1e12.")
    return float(given)


def _whole(given: Any) -> int:
    number = _number(given)
    if not number.is_integer():
        raise InputError(f"{quoted(given)} must be a whole number.")
    return int(number)


def _symbol(given: Any) -> Any:
    """Numbers may serve as symbols: the observations 3 1 3."""
    return str(given) if isinstance(given, int | float) and not isinstance(given, bool) else given


def from_text(read: Callable[[str], Any], most: int = limits.TABLE_CHARACTERS) -> BeforeValidator:
    """Let a list or table be given as a string: its JSON, or whatever `read` understands."""

    def convert(given: Any) -> Any:
        if not isinstance(given, str):
            return given
        limits.at_most(most, len(given), "its characters")
        if given.lstrip()[:1] in ("[", "{"):
            with suppress(ValueError, RecursionError):
                return json.loads(given)
        return read(given)

    return BeforeValidator(convert)


def _rectangular(rows: list[list[float]]) -> list[list[float]]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or not row:
            raise InputError(f"row {number} has {len(row)} numbers, where row 1 has {len(rows[0])}.")
    limits.at_most(limits.TABLE_CELLS, len(rows) * len(rows[0]), "its cells")
    return rows


def _few_cells(table: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    columns = {column for row in table.values() for column in row}
    limits.at_most(limits.TABLE_CELLS, len(table) * len(columns), "its cells")
    return table


Number = Annotated[float, BeforeValidator(_number)]
Whole = Annotated[int, BeforeValidator(_whole)]
Positive = Annotated[Number, Field(gt=0)]
Probability = Annotated[Number, Field(ge=0, le=1)]
Label = Annotated[str, Field(min_length=1, max_length=limits.LABEL_CHARACTERS), BeforeValidator(_symbol)]
Line = Annotated[str, BeforeValidator(_symbol)]

Vector = Annotated[list[Number], Field(min_length=1, max_length=limits.TABLE_CELLS), from_text(pasted.vector)]
Matrix = Annotated[list[list[Number]], Field(min_length=1), AfterValidator(_rectangular), from_text(pasted.matrix)]
LabelledVector = Annotated[dict[Label, Number], Field(max_length=limits.TABLE_CELLS), from_text(pasted.labelled_vector)]
LabelledTable = Annotated[
    dict[Label, dict[Label, Number]], Field(min_length=1), AfterValidator(_few_cells), from_text(pasted.labelled_table)
]
Tokens = Annotated[list[Label], Field(min_length=1, max_length=limits.SEQUENCE_TOKENS), from_text(str.split)]
Labels = Annotated[
    list[Label], Field(min_length=1, max_length=limits.TABLE_CELLS), from_text(lambda s: s.replace(",", " ").split())
]

SUM_TOLERANCE = 0.011


def check_distribution(name: str, values: dict[str, float], *, must_sum: bool = True) -> list[str]:
    """Refuse what is not a distribution, and never renormalise. Returns a note if the sum is slightly off."""
    for label, value in values.items():
        if not 0 <= value <= 1:
            raise InputError(f"{name}: {value:g} for {quoted(label)} is not a probability between 0 and 1.")
    total = math.fsum(values.values())
    if not must_sum or math.isclose(total, 1, abs_tol=1e-9):
        return []
    if abs(total - 1) > SUM_TOLERANCE + 1e-12:
        raise InputError(
            f"{name} sums to {total:.4g}, not 1. If it is an excerpt of a larger table, set check_sums = false."
        )
    return [f"{name} sums to {total:.4g}; it is used as given."]


def check_length(key: str, items: Any, wanted: int, reason: str, what: str = "entries") -> None:
    """Refuse an optional list of the wrong length. `reason` names the key that it disagrees with."""
    if items is not None and len(items) != wanted:
        raise InputError(f"{key} has {len(items)} {what}, but needs {wanted}: {reason}.")
