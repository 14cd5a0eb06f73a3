"""Numbers in a table of features, as spreadsheets of any country write them."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ ,.'’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


def number(cell: str) -> float | None:
    """One comma or point alone is the decimal mark."""
    if len(cell) >= 40:
        return None
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not _NUMBER.fullmatch(cell):
        if not (grouped := _GROUPED.fullmatch(cell)):
            return None
        cell = cell.replace(grouped[1], "")
    return float(cell.replace(",", "."))


def is_numeric(column: Sequence[str]) -> bool:
    return sum(number(cell) is not None for cell in column) > 0.8 * len(column)


def first_doubtful(column: Sequence[str]) -> int | None:
    """The place of a cell such as 1,234, unless another cell shows that the comma is the decimal mark."""
    if any("," in cell and _NUMBER.fullmatch(cell) and not _EITHER.fullmatch(cell) for cell in column):
        return None
    return next((at for at, cell in enumerate(column) if _EITHER.fullmatch(cell)), None)
