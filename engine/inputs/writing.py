"""Write inputs back out for editing, in forms that the field types read again."""

import json
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomli_w
from pydantic import TypeAdapter, ValidationError

from engine.inputs.corpus import END, START
from engine.inputs.problem import Problem

MOST_ALIGNED = 10_000  # cells; to line up a trained layer's and read them back would take seconds


def as_text(value: Any) -> str:
    """A value as a student would type it. For text that must read back exactly, use `key_as_text`."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
        case [[int() | float(), *_], *_] if len(set(map(len, value))) == 1:
            return aligned([[as_text(cell) for cell in row] for row in value])
        case list() if all(isinstance(item, str | int | float) for item in value):
            items = [as_text(item) for item in value]
            return ("\n" if any(" " in item or not item for item in items) else " ").join(items)
        case dict() if _plain_labels(value) and all(isinstance(cell, int | float) for cell in value.values()):
            return "\n".join(f"{label} = {as_text(cell)}" for label, cell in value.items())
        case dict() if _plain_labels(value) and all(map(_is_plain_row, value.values())):
            columns = list(dict.fromkeys(column for row in value.values() for column in row))
            body = [[label, *(as_text(row.get(column, 0)) for column in columns)] for label, row in value.items()]
            return aligned([["", *columns], *body])
        case list() | dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


def key_as_text(model: type[Problem], key: str, value: Any) -> str:
    """The plainest text that this key reads as the same value: a space parts two tokens, but not two sentences."""
    if not isinstance(value, list | dict):
        return as_text(value)
    if _cells(value) > MOST_ALIGNED:
        return _unaligned(value)
    read = TypeAdapter(model.model_fields[key].rebuild_annotation()).validate_python
    for text in [*_in_blocks(value), as_text(value), "\n".join(map(as_text, value))]:
        with suppress(ValidationError):
            if _without_zeros(read(text)) == _without_zeros(read(value)):
                return text
    return json.dumps(value, ensure_ascii=False)


def _cells(value: Any) -> int:
    """Of a matrix or a list of matrices."""
    match value:
        case [[float(), *_], *_]:
            return sum(map(len, value))
        case [[[float(), *_], *_], *_]:
            return sum(map(_cells, value))
    return 0


def _unaligned(value: Any) -> str:
    if isinstance(value[0][0], list):
        return "\n\n".join(map(_unaligned, value))
    return "\n".join(" ".join(map(str, row)) for row in value)


def _in_blocks(value: Any) -> list[str]:
    """Matrices or records with an empty line between them, or a line for each named vector."""

    def entry(key: str, inner: Any) -> str:
        text = as_text(inner)
        return f"{key} =\n{text}" if "\n" in text else f"{key} = {text}"

    match value:
        case [[[int() | float(), *_], *_], *_]:
            return ["\n\n".join(map(as_text, value))]
        case list() if value and all(isinstance(item, dict) for item in value):
            return ["\n\n".join("\n".join(entry(*pair) for pair in item.items()) for item in value)]
        case dict() if value and all(isinstance(row, list) for row in value.values()):
            return ["\n".join(f"{name} = {as_text(row)}" for name, row in value.items())]
    return []


def _without_zeros(value: Any) -> Any:
    """A cell that is left out of a labelled table is 0."""
    return {label: _without_zeros(x) for label, x in value.items() if x != 0} if isinstance(value, dict) else value


def _plain_labels(table: Any) -> bool:
    """Whether every label survives being written between spaces."""
    return isinstance(table, dict) and all(
        label in (START, END) or label.replace("_", "").replace("-", "").isalnum() for label in table
    )


def _is_plain_row(row: Any) -> bool:
    """A table that nests deeper than rows and columns cannot be lined up."""
    return _plain_labels(row) and not any(isinstance(cell, list | dict) for cell in row.values())


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def as_toml(model: type[Problem], data: Mapping[str, Any]) -> str:
    """A problem with each key described. Keys left at their default stand in comments."""
    blocks = []
    for key in model.ordered_keys():
        field = model.model_fields[key]
        options = [option for option in model.choices(key) if isinstance(option, str)]
        about = f"{field.description} One of: {', '.join(options)}." if options else str(field.description)
        if (value := data.get(key)) is not None:
            is_table = isinstance(value, dict) and any(isinstance(row, dict) for row in value.values())
            line = f"{key} = {_toml_value(key_as_text(model, key, value) if is_table else value)}"
        elif field.is_required():
            line = f"# {key} = …"
        else:
            line = f"# {key} = {'…' if field.default is None else _toml_value(field.default)}"
        blocks.append(textwrap.fill(about, 100, initial_indent="# ", subsequent_indent="# ") + "\n" + line)
    return "\n\n".join(blocks) + "\n"


def _toml_value(value: Any) -> str:
    """Tables stay inline, so that a key added further down cannot land inside one."""
    if isinstance(value, dict):
        entries = (tomli_w.dumps({label: 0}).removesuffix("0\n") + _toml_value(cell) for label, cell in value.items())
        return "{ " + ", ".join(entries) + " }"
    if isinstance(value, list):
        items = [_toml_value(item) for item in value]
        flat = f"[{', '.join(items)}]"
        return flat if len(flat) < 80 else "[\n" + "".join(f"  {item},\n" for item in items) + "]"
    text = value.removesuffix("\n") + "\n" if isinstance(value, str) and "\n" in value else value
    return tomli_w.dumps({"v": text}, multiline_strings=True).strip().removeprefix("v = ")
