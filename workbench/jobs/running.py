"""One attempt at a job: the claim, the lease, progress, checkpoints and the end.

A job of kind "app.name" is done by the function `name(run)` in the module that `job_modules` names in
that app's apps.py. The module is imported only then. A job may run again after a crash, so it writes to the
database only inside `run.checkpoint` or `run.finish`.
"""

import errno
import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from django.apps import apps
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.models import F, Model
from django.utils import timezone

from workbench.core.errors import InputError
from workbench.core.progress import Listener, listening
from workbench.core.store import sharing_work
from workbench.jobs import queue, shared_work
from workbench.jobs.models import Job, Status
from workbench.storage.full_disk import is_full_disk

M = TypeVar("M", bound=Model)

HEARTBEAT_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled, or given to another worker."""


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


class Run(Listener):
    """What a handler is given."""

    def __init__(self, job: Job) -> None:
        self.job = job
        # The job's row while this attempt holds it, and no row after it is cancelled or claimed again.
        self.mine = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Status.RUNNING)
        self._began = time.monotonic() - job.seconds
        self._superseded = False
        self._notes: SimpleQueue[str] = SimpleQueue()

    def result(self, model: type[M]) -> M:
        """The result that `queue.start` saved."""
        if result := model._default_manager.filter(pk=self.job.arguments["id"]).first():
            return result
        raise InputError(f"The {model._meta.verbose_name} that this job makes was deleted. Make it again.")

    @property
    def others_wait(self) -> bool:
        """Whether a long job should pause at its next checkpoint."""
        return queue.runnable(Job.objects.all()).exists()

    @contextmanager
    def checkpoint(self, state: dict[str, Any], pause: bool = False) -> Iterator[None]:
        """Keep `state` as `job.checkpoint`, in one transaction with the block's writes.

        With `pause` the job goes to the back of the queue, and the handler returns after the block.
        """
        with self._writing(checkpoint=state, losses=0, status=Status.QUEUED if pause else Status.RUNNING):
            yield
            if pause:
                queue.publish(Job.objects.filter(pk=self.job.pk))
        self.job.checkpoint = state

    @contextmanager
    def finish(self) -> Iterator[None]:
        """Mark the job done, in one transaction with the block's writes."""
        with self._writing(status=Status.DONE, progress=1, activity="", lease=None):
            yield
            queue.publish(self.job.needed_by.all())

    @contextmanager
    def _writing(self, **fields: Any) -> Iterator[None]:
        """A transaction that sets the job's `fields`, or raises Superseded if the job is no longer ours."""
        with transaction.atomic():
            if not self.mine.update(**self._pulse() | fields):
                raise Superseded
            self._write_notes()
            yield

    def update(self, fraction: float, label: str) -> None:
        if self._superseded:
            raise Superseded
        self.job.progress = min(1.0, max(self.job.progress, fraction))
        self.job.activity = label[:200]

    def note(self, message: str) -> None:
        self._notes.put(message)  # any thread may note, but only the run's own use the database

    def _write_notes(self) -> None:
        with suppress(Empty):
            while True:
                self.job.log.create(text=self._notes.get_nowait())

    def _pulse(self) -> dict[str, Any]:
        """The fields that every write renews: progress, running time and the lease."""
        progress = {"progress": self.job.progress, "activity": self.job.activity}
        return {**progress, "seconds": time.monotonic() - self._began, "lease": timezone.now() + queue.LEASE}

    @contextmanager
    def leased(self) -> Iterator[None]:
        """Extend the lease and write progress from a thread, while the block runs."""
        over = threading.Event()

        def beat() -> None:
            while not over.wait(HEARTBEAT_SECONDS) and not self._superseded:
                try:
                    self._superseded = not self.mine.update(**self._pulse())
                    self._write_notes()
                except DatabaseError:  # busy or restarting: the lease outlasts many beats
                    connection.close()
            connection.close()

        heart = threading.Thread(target=beat, daemon=True)
        if connection.in_atomic_block:  # as when the demo loads: no other connection sees the job yet
            over.set()
        heart.start()
        try:
            yield
        finally:
            over.set()
            heart.join()
            with suppress(DatabaseError):  # the job was deleted, or its failure is the database's
                self._write_notes()


def execute(job_id: int) -> None:
    """Run the job here, unless it is taken, finished or waiting for another."""
    if run := claim(job_id):
        perform(run)


@transaction.atomic
def claim(job_id: int) -> Run | None:
    """Take the job for this process, if it can run. Of two workers that try at once, one gets None."""
    same = Job.objects.filter(pk=job_id)
    taken = {
        "status": Status.RUNNING,
        "worker": worker_name(os.getpid()),
        "lease": timezone.now() + queue.LEASE,
    }
    return Run(same.get()) if queue.runnable(same).update(attempt=F("attempt") + 1, **taken) else None


def perform(run: Run) -> None:
    """Call a claimed job's handler, and record how it ended."""
    shared = shared_work.folder_of(run.job.project_id)
    try:
        with suppress(Superseded), run.leased(), listening(run), sharing_work(shared):
            _handler(run.job.kind)(run)
            with run.finish():  # raises Superseded if the handler has finished or paused the job itself
                pass
    except Exception as error:
        queue.stop(run.mine, Status.FAILED, _cause(error))


def _handler(kind: str) -> Callable[[Run], None]:
    app, name = kind.split(".")
    modules: dict[str, str] = apps.get_app_config(app).job_modules  # type: ignore[attr-defined]
    return getattr(import_module(modules[name]), name)


def _cause(error: Exception) -> str:
    """The line that a failed job shows."""
    if isinstance(error, InputError):
        return str(error)
    logger.exception("A job failed")
    no_stack = str(error) == "can't start new thread"
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM or no_stack:
        return "The worker ran out of memory. Use a smaller corpus, or a worker with more memory."
    if is_full_disk(error):
        return "The disk is full. Make room, then retry."
    if isinstance(error, OperationalError):
        return f"The database did not take the job's work: {error}. Retry when it is well again."
    if isinstance(error, OSError):
        return f"A file could not be read or written: {error.strerror or error}. Mend that, then retry."
    return (
        f"The job met a fault in the workbench ({type(error).__name__}: {error}). The worker's log has more."
    )
