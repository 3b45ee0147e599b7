"""Progress of long work, told to whoever listens: a terminal, a job's row, or nobody.

    with stage("Training", 0.8):          # the next 80% of the enclosing stage
        for _ in tracked(range(5)):         # a fifth of that each
            map_chunks(...)               # advances by itself

A listener stops the work by raising from `update`.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


class Listener:
    def update(self, fraction: float, label: str) -> None:
        """Hear how much of the whole work is done, and what is being done now."""

    def note(self, message: str) -> None:
        """Hear a line worth keeping in a log."""


@dataclass
class _Span:
    listener: Listener
    label: str = ""
    start: float = 0.0
    width: float = 1.0
    used: float = 0.0


_span: ContextVar[_Span | None] = ContextVar("span", default=None)


def _current() -> _Span:
    return _span.get() or _Span(Listener())


@contextmanager
def _within(span: _Span) -> Iterator[None]:
    outer = _span.get()
    _span.set(span)
    try:
        yield
    finally:
        _span.set(outer)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    with _within(_Span(listener)):
        yield


@contextmanager
def stage(label: str, share: float) -> Iterator[None]:
    """Do a named part of the work, which takes the next `share` of the enclosing stage."""
    outer = _current()
    share = min(share, 1 - outer.used)
    start = outer.start + outer.used * outer.width
    outer.used += share
    with _within(_Span(outer.listener, label or outer.label, start, share * outer.width)):
        advance(0)
        yield


def tracked(items: Collection[T]) -> Iterator[T]:
    """Give each item an equal part of what is left of the current stage."""
    share = (1 - _current().used) / max(1, len(items))
    for item in items:
        with stage("", share):
            yield item


def advance(fraction: float) -> None:
    """Say how much of the current stage is done."""
    span = _current()
    span.listener.update(span.start + max(fraction, span.used) * span.width, span.label)


def note(message: str) -> None:
    """Tell the user something that belongs in the log, such as how many pairs were left out."""
    _current().listener.note(message)


def skip(share: float) -> None:
    """Count the next `share` of the current stage as done, as when work resumes from a checkpoint."""
    with stage("", share):
        advance(1)
