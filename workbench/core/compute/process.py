"""Settings of the whole process, which the `workbench` command may change and the library may not."""

import atexit
import gc
import os
import sys
from contextlib import suppress

OPEN_FILES = 10_240  # each mapped array holds one, and macOS starts a process with leave for 256
# Python looks for cycles after every 700 new objects, which doubles the time to read 100,000 answers.
OBJECTS_PER_COLLECTION = 50_000

_ours = False


def claim() -> None:
    """Say that this process runs nothing but the workbench. Call it before NumPy is imported."""
    global _ours
    _ours = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and its sums vary with them
    atexit.register(gc.freeze)  # collecting numba's objects at the exit takes a quarter of a second
    gc.set_threshold(OBJECTS_PER_COLLECTION, 20, 100)
    _allow_open_files()


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if ceiling == resource.RLIM_INFINITY else min(OPEN_FILES, ceiling)
        if allowed != resource.RLIM_INFINITY and allowed < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


def is_ours() -> bool:
    return _ours
