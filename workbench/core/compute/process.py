"""Settings of the whole process, which the `workbench` command may change and the library may not."""

import atexit
import gc
import os

_ours = False


def claim() -> None:
    """Say that this process runs nothing but the workbench. Call it before NumPy is imported."""
    global _ours
    _ours = True
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and its sums vary with them
    atexit.register(gc.freeze)  # collecting numba's objects at the exit takes a quarter of a second


def is_ours() -> bool:
    return _ours
