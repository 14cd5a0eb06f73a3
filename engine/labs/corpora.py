"""Well-known public corpora, fetched on request by commit and checksum."""

import logging
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from engine import access
from engine.errors import InputError, unknown

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class File:
    use: Literal["train", "dev", "test"]
    upstream: str
    kept_as: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Corpus:
    name: str
    title: str
    tasks: list[str]
    licence: str
    credit: str
    repository: str
    commit: str
    files: list[File]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def paths(self, folder: Path, use: str) -> list[Path]:
        return [folder / file.kept_as for file in self.files if file.use == use]

    def is_in(self, folder: Path) -> bool:
        return all((folder / file.kept_as).is_file() for file in self.files)


@cache
def known() -> dict[str, Corpus]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        name: Corpus(name, **keys | {"files": [File(**file) for file in keys["files"]]})
        for name, keys in listed.items()
    }


def find(name: str) -> Corpus:
    if name.lower() not in known():
        raise unknown("corpus", name, known())
    return known()[name.lower()]


def fetch(corpus: Corpus, folder: Path, site: str = GITHUB, starting: Callable[[File], None] = lambda _: None) -> None:
    """A file that is there and whole is kept, and one appears only once its checksum is right."""
    import pooch
    import requests

    access.require("network")
    pooch.get_logger().setLevel(logging.WARNING)
    for file in corpus.files:
        url, target = f"{site.rstrip('/')}/{corpus.repository}/{corpus.commit}/{file.upstream}", folder / file.kept_as
        starting(file)
        try:
            pooch.retrieve(url, f"sha256:{file.sha256}", target.name, target.parent, downloader=pooch.HTTPDownloader())
        except requests.HTTPError as error:
            raise InputError(f"The server refused: {error}. What was fetched so far is kept.") from None
        except requests.RequestException:
            raise InputError(f"Cannot fetch {url}. Check the network, and ask again to go on from here.") from None
        except OSError as error:
            raise InputError(f"Cannot write {target}: {error.strerror or 'permission denied'}.") from None
        except ValueError:
            raise InputError(
                f"{url} is not the file that was expected: its checksum differs. It was dropped."
            ) from None
