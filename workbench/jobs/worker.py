"""The worker process, and the supervisor that keeps one alive beside the web server."""

import logging
import os
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial

from django.db import close_old_connections, connection

from workbench.jobs import queue
from workbench.jobs.models import Job
from workbench.jobs.running import execute, worker_name
from workbench.storage import disk

RECONCILE_SECONDS = 5
SWEEP_SECONDS = 60
NICENESS = 10  # people who are saving their work come before jobs

logger = logging.getLogger(__name__)


def work(jobs_at_once: int) -> None:
    """Run jobs until stopped."""
    from celery.bootsteps import StartStopStep
    from celery.exceptions import SecurityWarning
    from celery.signals import worker_shutting_down

    from workbench.jobs.broker import app  # the web process imports this module for its supervisor alone

    slots = _Slots(jobs_at_once)

    @app.task(name=queue.TASK)
    def run_job(job_id: int) -> None:
        slots.take(job_id)

    class Republish(StartStopStep):
        """Starts at each connection to the broker, which may have lost its messages since the last."""

        requires = ["celery.worker.consumer.tasks:Tasks"]

        def start(self, consumer: object) -> None:
            _attempt(lambda: queue.publish(Job.objects.all()))

    app.steps["consumer"].add(Republish)
    worker_shutting_down.connect(slots.close)
    warnings.simplefilter("ignore", SecurityWarning)  # Celery's advice on root is about pickle, which is off
    os.nice(NICENESS)
    for chore in ((queue.reconcile, RECONCILE_SECONDS), (disk.sweep, SWEEP_SECONDS)):
        threading.Thread(target=_repeat, args=chore, daemon=True).start()
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", "--pool=solo", "--concurrency=1", *quiet])


class _Slots:
    """The threads that run jobs, which share compiled kernels and prepared corpora.

    Celery's own thread pool would wait seconds between messages, and hold some back from idle workers.
    """

    def __init__(self, count: int) -> None:
        self.count, self.closed = count, False
        self.pool = ThreadPoolExecutor(count)
        self.busy: set[Future[None]] = set()

    def take(self, job_id: int) -> None:
        """Start a job, and return when there is room for the next message."""
        if not self.closed:
            self.busy.add(self.pool.submit(_attempt, partial(execute, job_id)))
        if len(self.busy) == self.count:
            self.busy = wait(self.busy, return_when=FIRST_COMPLETED).not_done

    def close(self, **_: object) -> None:
        """On Ctrl+C or SIGTERM, requeue the jobs and exit, rather than wait for them, perhaps for hours."""

        def hand_back() -> None:
            _attempt(partial(queue.release, Job.objects.filter(worker=worker_name(os.getpid())), lost=False))
            os._exit(0)

        self.closed = True
        threading.Thread(target=hand_back).start()  # a signal may have interrupted this thread's own query


def _repeat(chore: Callable[[], None], seconds: float) -> None:
    while True:
        _attempt(chore)
        time.sleep(seconds)


def _attempt(chore: Callable[[], None]) -> None:
    """A worker outlives a database that is down or full. The reconciler makes up for what is missed."""
    try:
        close_old_connections()
        chore()
    except Exception:
        logger.exception("The worker met a fault, and will try again")


def exit_with_parent() -> None:
    """End this process when its standard input closes, as it does however the supervisor ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class Supervisor:
    """Keeps a worker running while the `with` block lasts, and requeues a dead one's jobs at once."""

    def __enter__(self) -> None:
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._supervise, daemon=True)
        self.thread.start()

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.thread.join()

    def _supervise(self) -> None:
        command = [sys.executable, "-P", "-m", "workbench", "worker", "--supervised"]
        while not self.stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as worker:
                while worker.poll() is None and not self.stopping.wait(0.2):
                    pass
                worker.kill()
            jobs = Job.objects.filter(worker=worker_name(worker.pid))
            _attempt(partial(queue.release, jobs, lost=not self.stopping.is_set()))
            connection.close()
            self.stopping.wait(1)
