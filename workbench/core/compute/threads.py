"""Kernels run over fixed chunks on a thread pool, so that no result depends on the number of threads."""

import os
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from workbench.core.progress import Listener, advance, listening, note

if TYPE_CHECKING:  # `--help` imports this module, and no NumPy
    from workbench.core.compute.arrays import Array

T = TypeVar("T")
U = TypeVar("U")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _threads.get() or cores or 1


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Limit the work inside to `count` threads. None means all cores."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def map_chunks(work: Callable[[int, int], T], total: int, size: int) -> list[T]:
    """The results of `work(start, stop)` for each chunk of `size` items, in order."""
    starts = range(0, total, size)
    return run_together(*(partial(work, start, min(start + size, total)) for start in starts))


def map_rows(work: Callable[[int, int], T], offsets: "Array", items: int = 1 << 17) -> list[T]:
    """`map_chunks` over the rows of a ragged array, in chunks of about equally many items."""
    starts = dict.fromkeys(bisect_left(offsets, item) for item in range(0, offsets[-1] + 1, items))
    bounds = [*starts, len(offsets) - 1]
    return run_together(*(partial(work, start, stop) for start, stop in pairwise(bounds)))


def fold_chunks(
    work: Callable[[T, int, int], object], total: int, size: int, new: Callable[[], T]
) -> list[T]:
    """Call `work(state, start, stop)` for each chunk with one `new()` state per thread; return the states.

    Which chunks share a state varies between runs, so states may hold only scratch space and integer sums.
    """
    states: dict[int, T] = {}

    def with_state(start: int, stop: int) -> None:
        if (thread := threading.get_ident()) not in states:
            states[thread] = new()
        work(states[thread], start, stop)

    map_chunks(with_state, total, size)
    return list(states.values()) or [new()]


def run_both(main: Callable[[], T], beside: Callable[[], U]) -> tuple[T, U]:
    """Do `main` with all the threads, while one more does work that cannot be split, such as Python's."""
    if thread_count() == 1:
        return main(), beside()
    with ThreadPoolExecutor(1) as pool:
        later = pool.submit(beside)
        return main(), later.result()


def run_together(*tasks: Callable[..., T]) -> list[T]:
    """The results of independent tasks, in order. Tasks share the threads, and only their notes are heard."""
    count = thread_count()
    caller = copy_context()
    spare = max(1, count // max(1, len(tasks)))
    lock = threading.Lock()

    class Notes(Listener):
        def note(self, message: str) -> None:
            with lock:
                caller.copy().run(note, message)

    def run(task: Callable[..., T]) -> T:
        with using_threads(spare), listening(Notes()):
            return task()

    def run_apart(task: Callable[..., T]) -> T:
        return caller.copy().run(run, task)

    results = []
    pool = ThreadPoolExecutor(count)
    try:
        for result in (pool.map if min(count, len(tasks)) > 1 else map)(run_apart, tasks):
            results.append(result)
            advance(len(results) / len(tasks))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
