"""Locks on files, between threads and processes alike. The system frees them however their holder ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import portalocker

from workbench.core.progress import advance

POLL_SECONDS = 0.2


@contextmanager
def trying(path: Path) -> Iterator[bool]:
    """Hold the lock during the block if it is free, and say whether it was."""
    with path.open("a+b") as file:
        try:
            portalocker.lock(file, portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING)
            free = True
        except portalocker.AlreadyLocked:
            free = False
        yield free


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Wait for the lock, and hold it during the block."""
    while True:
        with trying(path) as free:
            if free:
                yield
                return
        advance(0)  # which lets a job that waits be cancelled
        time.sleep(POLL_SECONDS)
