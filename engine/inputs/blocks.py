"""Read a list of matrices, or of records, from blocks of text with an empty line between them."""

import re

from engine.errors import InputError, quoted


def blocks(text: str) -> list[str]:
    """A spreadsheet saves an empty line as separators alone."""
    lines = (line if line.strip(" \t,;") else "" for line in text.splitlines())
    return [block for block in re.split(r"\n{2,}", "\n".join(lines).strip("\n")) if block]


def records(text: str) -> list[dict[str, str]]:
    """Each block has lines `key = value`, and a value may run on over the lines below."""
    return [_record(block) for block in blocks(text)]


def _record(block: str) -> dict[str, str]:
    before, *parts = re.split(r"(?m)^[ \t]*([A-Za-z_]+)[ \t]*[=:]", block)
    if not parts or re.search(r"(?m)^[ \t]*[-−+.\d\[]", before):  # a title may stand above the first key
        raise InputError(f"{quoted(block.splitlines()[0])} needs a key in front, as in 'weights = 1 2'.")
    record: dict[str, str] = {}
    for key, value in zip(map(str.lower, parts[::2]), parts[1::2], strict=True):
        if key in record:
            raise InputError(f"{quoted(key)} stands twice in one block. Put an empty line between blocks.")
        record[key] = value.strip()
    return record
