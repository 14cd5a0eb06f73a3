"""Read text and problem files."""

import json
import re
import tomllib
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from engine.errors import InputError
from engine.inputs import limits

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_stream(stream: IO[bytes], name: str) -> str:
    content = stream.read(limits.FILE_BYTES + 1)
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {limits.FILE_BYTES // 10**6} MB.")
    # Formulas and tables look like noise to the detector, so no amount of noise rules an encoding out.
    text = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10.0).best()
    if text is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", str(text))


def read_text(path: str | Path) -> str:
    try:
        with Path(path).expanduser().open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_problem(text: str, name: str) -> dict[str, Any]:
    """A problem in JSON or TOML, told apart by its content."""
    is_json = text.lstrip().startswith("{")
    try:
        problem: dict[str, Any] = (
            json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
        )
    except RecursionError:
        raise InputError(f"{name} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{name} is not valid {'JSON' if is_json else 'TOML'}: {error}.") from None
    return problem


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in merged:
            raise ValueError(f"the key '{key}' stands there twice")
        merged[key] = value
    return merged
