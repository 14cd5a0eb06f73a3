"""Progress goes to standard error: on one line in a terminal, and now and then in a log."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from engine.jobs.watch import Progress

LOG_SECONDS = 5


def stage_of(progress: Progress) -> str:
    return progress.stage + ("" if progress.share is None else f" {progress.share:.0%}")


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    is_terminal, logged = sys.stderr.isatty(), monotonic()

    def show(line: str) -> None:
        nonlocal logged
        if is_terminal:
            click.echo(f"\r{line[:79]}\x1b[K", err=True, nl=False)
        elif monotonic() - logged > LOG_SECONDS:
            logged = monotonic()
            click.echo(line, err=True)

    try:
        yield show
    finally:
        if is_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)
