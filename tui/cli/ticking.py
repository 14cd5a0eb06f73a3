"""Show on a terminal that slow work is going on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

import click

TICK_SECONDS = 1.0


@contextmanager
def ticking() -> Iterator[None]:
    """The line is wiped afterwards, so nothing may be written meanwhile."""
    began, is_done = monotonic(), Event()

    def tick() -> None:
        has_shown = False
        while sys.stderr.isatty() and not is_done.wait(TICK_SECONDS):
            click.echo(f"\rWorking… {monotonic() - began:.0f} s. Ctrl+C cancels.", err=True, nl=False)
            has_shown = True
        if has_shown:
            click.echo("\r\x1b[K", err=True, nl=False)

    ticker = Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        is_done.set()
        ticker.join()
