"""Read a model's folder: config.json, model.safetensors and the vocabulary. Published models have the same layout."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from engine import access
from engine.errors import InputError, unknown

FORMAT_KEY, FORMAT = "nlptutor_format", 1
NAMES = ("seq2seq", "seq2seq-attention", "transformer", "elmo", "bert", "gpt")
SHIPPED = Path(__file__).parent / "models"


@dataclass(frozen=True, eq=False)
class Folder:
    path: Path
    config: dict[str, Any]
    tensors: dict[str, NDArray[Any]]  # read-only, and in the precision that they were stored in

    def text(self, name: str) -> str:
        return _text(self.path / name)

    def lines(self, name: str) -> list[str]:
        """Not splitlines(), which would also break at separators that are tokens of a published vocabulary."""
        return self.text(name).removesuffix("\n").split("\n")


@cache
def tiny(name: str) -> Folder:
    if name not in NAMES:
        raise unknown("tiny model", name, NAMES)
    return read_folder(SHIPPED / name)


def open_folder(name: str | Path) -> Folder:
    """A folder that a user named."""
    return read_folder(access.path(name))


def read_folder(path: Path) -> Folder:
    """A folder that the program chose."""
    config = _config(path / "config.json")
    try:
        stored = load_file(path / "model.safetensors")
    except (OSError, SafetensorError, TypeError) as error:
        raise InputError(f"Cannot read the weights in {path / 'model.safetensors'}: {error}.") from None
    for tensor in stored.values():
        tensor.flags.writeable = False
    return Folder(path, config, {_current(name): tensor for name, tensor in stored.items()})


def _current(name: str) -> str:
    """The first BERT calls a layer norm's weight and bias gamma and beta, and some GPT-2 files add a prefix."""
    return re.sub(r"\.beta$", ".bias", re.sub(r"\.gamma$", ".weight", name)).removeprefix("transformer.")


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None


def _config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(config, dict) or "model_type" not in config:
        raise InputError(f"{path} does not describe a model: it has no model_type.")
    if config.get(FORMAT_KEY, FORMAT) != FORMAT:
        raise InputError(f"{path} has format {config[FORMAT_KEY]}, and this nlptutor reads format {FORMAT}. Update it.")
    return config
