"""The commands that list and fetch public corpora."""

import shlex
from pathlib import Path

import click

from engine import access
from engine.labs import corpora
from lessons.record.store import corpora_folder
from tui.cli.completing import among
from tui.cli.options import format_option, write, write_json

_folder_option = click.option("--to", metavar="FOLDER", help="Where corpora are kept; otherwise in the data folder.")


def _folder(given: str | None) -> Path:
    return access.path(given) if given else corpora_folder()


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


@click.group()
def data() -> None:
    """Well-known public corpora for the labs. Nothing is fetched unless you ask."""


@data.command("list")
@_folder_option
@format_option("json")
def list_(to: str | None, form: str) -> None:
    """Each corpus, with its size, licence and credit."""
    folder, known = _folder(to), corpora.known().values()
    if form == "json":
        keys = ("name", "title", "tasks", "size", "licence", "credit", "repository", "commit")
        listed = [{key: getattr(each, key) for key in keys} | {"fetched": each.is_in(folder)} for each in known]
        return write_json({"corpora": listed})
    return write("\n\n".join(_described(each, "fetched" * each.is_in(folder)) for each in known))


@data.command()
@click.argument("name", shell_complete=among(lambda _: corpora.known()))
@_folder_option
@click.option("--mirror", default=corpora.GITHUB, metavar="URL", help="A site that holds OWNER/REPOSITORY/COMMIT/PATH.")
def get(name: str, to: str | None, mirror: str) -> None:
    """Fetch a corpus from its makers' repository, and print the command that uses it."""
    corpus, folder = corpora.find(name), _folder(to)
    write(_described(corpus))
    corpora.fetch(corpus, folder, mirror, lambda file: click.echo(f"{file.kept_as}, {_megabytes(file.size)}", err=True))
    files = [
        str(word) for use in ("train", "test") if (paths := corpus.paths(folder, use)) for word in (f"--{use}", *paths)
    ]
    write("\n".join(["", *(shlex.join(["nlptutor", "lab", task, *files]) for task in corpus.tasks)]))


def _described(corpus: corpora.Corpus, remark: str = "") -> str:
    facts = ", ".join(filter(None, [_megabytes(corpus.size), f"for {' and '.join(corpus.tasks)}", remark]))
    about = [corpus.title, f"By: {corpus.credit}", f"Licence: {corpus.licence}", f"From: {corpus.repository}"]
    wrapped = [click.wrap_text(line, initial_indent="  ", subsequent_indent="    ") for line in about]
    return "\n".join([f"{corpus.name}  ({facts})", *wrapped])


COMMANDS = [data]
