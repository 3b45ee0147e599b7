"""Giving freed memory back to the system. Where the C library is not glibc, these do nothing."""

import ctypes
import sys

M_ARENA_MAX = -8  # from malloc.h

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def use_one_heap() -> None:
    """glibc gives each thread a heap, and each keeps up to 64 MiB that was freed at its end.

    This changes the whole process, so it is for commands only. Call it before any thread starts.
    """
    if set_option := getattr(_libc, "mallopt", None):
        set_option(M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """Call this before a peak. glibc keeps freed blocks of up to 32 MiB, which larger arrays cannot reuse."""
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)
