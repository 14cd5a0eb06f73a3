"""On a class server only so many workers run at once. Each holds a lock on a file, which its death releases."""

import os
import time
from pathlib import Path

from engine.jobs.watch import Watch

_SHARED = "NLPTUTOR_SLOTS"


def share(folder: str, count: int) -> None:
    """Workers started from this process take turns with all others that share the folder."""
    os.environ[_SHARED] = f"{count}:{folder}"


def wait_for_one(watch: Watch) -> None:
    """It is kept until this process ends."""
    if _SHARED not in os.environ:
        return
    import fcntl

    count, _, folder = os.environ[_SHARED].partition(":")
    slots = [os.open(Path(folder, f"slot-{n}"), os.O_CREAT | os.O_RDWR, 0o600) for n in range(int(count))]
    while True:
        for slot in slots:
            try:
                fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            return
        watch.stage("Waiting for a classmate's run to end")
        time.sleep(0.3)
