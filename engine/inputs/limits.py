"""Limits shared by every input. An algorithm adds its own where work grows faster than size."""

from engine.errors import InputError

FILE_BYTES = 20_000_000
TEXT_CHARACTERS = 10_000_000
TEXT_LINES = 500_000
TABLE_CHARACTERS = 2_000_000
TABLE_CELLS = 100_000
STACKED_CELLS = 500_000  # in a list of matrices
SEQUENCE_TOKENS = 5_000
LABEL_CHARACTERS = 100
MAGNITUDE = 1e12


def at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{what} come to {count:,}; the limit is {limit:,}.")
