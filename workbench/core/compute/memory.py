"""Giving freed memory back to the system."""

import ctypes
import sys

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def return_freed_memory() -> None:
    """Call this before a peak. glibc keeps freed blocks of up to 32 MiB, which larger arrays cannot reuse."""
    if _malloc_trim:
        _malloc_trim(0)
