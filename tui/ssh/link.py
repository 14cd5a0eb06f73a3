"""The line between the server and a learner's process: one JSON object a line."""

import json
import os
import socket

from lessons.classroom.live import Json

LONGEST_LINE = 8 * 2**20


def encoded(message: Json) -> bytes:
    return json.dumps(message, default=str).encode() + b"\n"


class Link:
    """The learner's end. Each message from the server holds the whole state, so only the last one counts."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket, self._unread = connection, b""

    def send(self, message: Json) -> None:
        self.socket.sendall(encoded(message))

    def latest(self) -> Json | None:
        """Waits for some bytes. None if they complete no message."""
        if not (received := self.socket.recv(2**20)):
            os._exit(0)  # the server is gone, and the terminal with it
        *lines, self._unread = (self._unread + received).split(b"\n")
        return dict(json.loads(lines[-1])) if lines else None
