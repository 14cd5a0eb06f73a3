"""Start a worker, and follow it without ever waiting for it."""

import subprocess
import sys
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, Literal

from engine import access
from engine.errors import InputError
from engine.jobs.channel import received, send
from engine.jobs.watch import Curve, Progress


class Job:
    """Runs `target(request, watch)`, named as "module:function". Request and outcome are JSON and arrays."""

    def __init__(self, target: str, request: Any, right: Literal["labs", "models"] = "labs") -> None:
        access.require(right)
        self.progress, self.is_paused = Progress(), False
        self._ending: tuple[str, Any] = "failed", "The work ended without a result. It may have run out of memory."
        self._orders: SimpleQueue[tuple[str, Any] | None] = SimpleQueue()
        self._orders.put(("start", [target, right, request]))
        # -P keeps a numpy.py in the learner's folder from being imported.
        command = [sys.executable, "-P", "-m", "engine.jobs.worker"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        Thread(target=self._speak, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_over(self) -> bool:
        return not self._listener.is_alive()

    def outcome(self) -> Any:
        """Waits, unless it is over. A failure of any kind is an InputError."""
        self._listener.join()
        kind, content = self._ending
        if kind == "failed":
            raise InputError(content)
        return content

    def pause(self, is_paused: bool = True) -> None:
        self.is_paused = is_paused
        self._orders.put(("pause" if is_paused else "resume", None))

    def stop(self) -> None:
        """End training early, and keep the model so far."""
        self.is_paused = False
        self._orders.put(("stop", None))

    def cancel(self) -> None:
        self._process.kill()
        self._listener.join()
        self._ending = "failed", "Cancelled."

    def _speak(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:  # the worker may have gone
            for kind, content in iter(self._orders.get, None):
                send(stream, kind, content)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            for kind, content in received(stream):
                if kind == "progress":
                    self.progress = Progress(**content | {"curves": [Curve(**each) for each in content["curves"]]})
                else:
                    self._ending = kind, content
        self._orders.put(None)
        self._process.wait()
