"""Read a class list, as a spreadsheet or a course system saves it."""

import csv
import io
import re
from collections.abc import Callable

from engine.errors import InputError, quoted
from lessons.classroom.roster import Enrolment, checked_name, folded

_HEADINGS = {  # where a list has several for one column, the first here is used
    "name": ["login", "username", "user name", "user", "name", "student"],
    "key": ["key", "public key", "ssh key", "ssh public key", "pubkey"],
    "role": ["role", "teacher"],
}
_ROLES = dict.fromkeys(["teacher", "instructor", "yes", "y", "true", "1", "x"], True)
_ROLES |= dict.fromkeys(["student", "learner", "no", "n", "false", "0", ""], False)


def enrolments(text: str, source: str, keys_in: Callable[[str], list[str]]) -> list[Enrolment]:
    """The heading row tells the separator, and whatever stands above it is a title."""
    readings = [_below_heading(text, separator, source) for separator in ",;\t"]
    columns, rows = max(readings, key=lambda reading: (len(reading[0]), -_width(reading[1], text)))
    if not columns:
        raise InputError(f"{source} needs a heading row with a column called name, and perhaps key and role.")
    found: dict[str, Enrolment] = {}
    for line, row in rows:
        cells = {column: row[at].strip() for column, at in columns.items() if at < len(row)}
        try:
            name, role = checked_name(cells.get("name", "")), cells.get("role", "")
            if role.casefold() not in _ROLES:
                raise InputError(f"the role {quoted(role)} is neither student nor teacher.")
            if folded(name) in found:
                raise InputError(f"{quoted(name)} is listed twice. For several keys, put them in one cell.")
            keys = keys_in(cells["key"]) if cells.get("key") else []
        except InputError as fault:
            raise InputError(f"{source}, line {line}: {fault} Nobody was enrolled.") from None
        found[folded(name)] = Enrolment(name, keys, _ROLES[role.casefold()])
    if not found:
        raise InputError(f"{source} lists nobody.")
    return list(found.values())


def _width(rows: list[tuple[int, list[str]]], text: str) -> int:
    """With the wrong separator a row is one long cell, so the reading with the least text in cells is right."""
    return sum(len(cell) for _, row in rows for cell in row) if rows else len(text)


def _below_heading(text: str, separator: str, source: str) -> tuple[dict[str, int], list[tuple[int, list[str]]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip(" \t,;")]
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: {error}.") from None
    for at, (_, row) in enumerate(rows):
        cells = [re.sub(r"[_-]", " ", folded(cell)) for cell in row]
        named = {column: [name for name in names if name in cells] for column, names in _HEADINGS.items()}
        if named["name"]:
            return {column: cells.index(names[0]) for column, names in named.items() if names}, rows[at + 1 :]
    return {}, []
