"""Messages between a job and its worker: bundles, each after its length."""

from collections.abc import Iterator
from typing import IO, Any

from engine.bundles import pack, unpack

_LENGTH_BYTES = 8


def send(stream: IO[bytes], kind: str, content: Any = None) -> None:
    packed = pack([kind, content])
    stream.write(len(packed).to_bytes(_LENGTH_BYTES))
    stream.write(packed)
    stream.flush()


def received(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """Until the other side has gone, which may be in the middle of a message."""
    while len(head := stream.read(_LENGTH_BYTES)) == _LENGTH_BYTES:
        if len(packed := stream.read(length := int.from_bytes(head))) < length:
            return
        kind, content = unpack(packed)
        yield kind, content
