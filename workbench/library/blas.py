"""NumPy's matrix library (BLAS) works on one thread during a call, as it does in a command.

Its sums vary with its threads, and so would the links learned from gold. Its threads also spin while they
wait for each other, which makes our many small products tens of times slower on a busy machine.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy  # noqa: F401 - loads the library that is to be found
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()  # closing it restores the user's own number of threads
_calls = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is on the whole process. Of calls that overlap, the first sets it and the last lifts it."""
    global _calls
    with _lock:
        if not _calls:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _calls += 1
    try:
        yield
    finally:
        with _lock:
            _calls -= 1
            if not _calls:
                _limit.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()  # which looks through every loaded library
