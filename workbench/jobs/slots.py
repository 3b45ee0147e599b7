"""The threads on which a worker runs its jobs. They share compiled kernels and prepared corpora.

Celery's own thread pool would wait seconds between messages, and hold some back from idle workers.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pkgutil import resolve_name

from django.apps import apps
from django.db import close_old_connections

from workbench.jobs import queue
from workbench.jobs.models import Job
from workbench.jobs.running import execute

logger = logging.getLogger(__name__)


class Slots:
    """Runs `count` jobs at once. A batch's steps do not count against other jobs, which overtake them."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.closed = False
        self._pool = ThreadPoolExecutor(2 * count)
        self._running: list[int] = []  # job ids
        self._changed = threading.Condition()

    def take(self, job_id: int) -> None:
        """Start a message's job, and return when there is room for the next message."""
        with self._changed:
            self._changed.wait_for(self._has_room)
            self._start(job_id)
            self._changed.wait_for(self._has_room)

    def let_others_overtake(self) -> None:
        """If a batch's steps fill the slots, start jobs that are in none, ahead of their messages."""
        with self._changed:
            if self._has_room():
                return
            running = list(self._running)
        steps = set(queue.batched(Job.objects.filter(pk__in=running)).values_list("pk", flat=True))
        if (room := self.count - sum(pk not in steps for pk in running)) <= 0:
            return
        waiting = queue.runnable(Job.objects.exclude(pk__in=running))
        others = waiting.exclude(pk__in=queue.batched(Job.objects.all())).order_by("id")
        for job_id in list(others.values_list("pk", flat=True)[:room]):
            with self._changed:
                self._start(job_id)

    def do_idle_work(self) -> None:
        """With no job to run, call the functions that apps name in `idle_work`.

        Each is given a function that says whether the worker is still idle, and returns soon after it is not.
        """
        for app in apps.get_app_configs():
            for name in getattr(app, "idle_work", ()):
                if self._is_idle():
                    resolve_name(name)(self._is_idle)

    def _is_idle(self) -> bool:
        return not self._running and not self.closed

    def _has_room(self) -> bool:
        return len(self._running) < self.count

    def _start(self, job_id: int) -> None:
        if not self.closed:
            self._running.append(job_id)
            self._pool.submit(self._run, job_id)

    def _run(self, job_id: int) -> None:
        try:
            attempt(partial(execute, job_id))
        finally:
            with self._changed:
                self._running.remove(job_id)
                self._changed.notify_all()


def attempt(chore: Callable[[], None]) -> None:
    """A worker outlives a database that is down or full. The reconciler makes up for what is missed."""
    try:
        close_old_connections()
        chore()
    except Exception:
        logger.exception("The worker met a fault, and will try again")
