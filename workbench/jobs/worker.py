"""The worker process, and the supervisor that keeps one alive beside the web server."""

import os
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import connection

from workbench.jobs import queue, shared_work
from workbench.jobs.models import Job
from workbench.jobs.running import worker_name
from workbench.jobs.slots import Slots, attempt
from workbench.storage import disk

OVERTAKE_SECONDS = 0.5
IDLE_SECONDS = 2
RECONCILE_SECONDS = 5
SWEEP_SECONDS = 60
NICENESS = 10  # people who are saving their work come before jobs
# The supervised worker is in a group of its own, so that Ctrl+C reaches only the server, which then ends it.
if sys.platform == "win32":
    APART: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    }
else:
    APART: dict[str, Any] = {"process_group": 0}


def work(jobs_at_once: int) -> None:
    """Run jobs until stopped."""
    from celery.bootsteps import StartStopStep
    from celery.exceptions import SecurityWarning
    from celery.signals import worker_shutting_down

    from workbench.jobs.broker import app  # the web process imports this module for its supervisor alone

    slots = Slots(jobs_at_once)

    @app.task(name=queue.TASK)
    def run_job(job_id: int) -> None:
        slots.take(job_id)

    class Republish(StartStopStep):
        """Starts at each connection to the broker, which may have lost its messages since the last."""

        requires = ["celery.worker.consumer.tasks:Tasks"]

        def start(self, consumer: object) -> None:
            attempt(lambda: queue.publish(Job.objects.all()))

    app.steps["consumer"].add(Republish)
    worker_shutting_down.connect(partial(_hand_back, slots), weak=False)
    warnings.simplefilter("ignore", SecurityWarning)  # Celery's advice on root is about pickle, which is off
    if sys.platform != "win32":
        os.nice(NICENESS)
    chores = [
        (slots.let_others_overtake, OVERTAKE_SECONDS),
        (slots.do_idle_work, IDLE_SECONDS),
        (queue.reconcile, RECONCILE_SECONDS),
        (disk.sweep, SWEEP_SECONDS),
        (shared_work.sweep, SWEEP_SECONDS),
    ]
    for chore in chores:
        threading.Thread(target=_repeat, args=chore, daemon=True).start()
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", "--pool=solo", "--concurrency=1", *quiet])


def _hand_back(slots: Slots, **_: object) -> None:
    """On Ctrl+C or SIGTERM, requeue the jobs and exit, rather than wait for them, perhaps for hours."""

    def release_and_exit() -> None:
        attempt(partial(queue.release, Job.objects.filter(worker=worker_name(os.getpid())), lost=False))
        os._exit(0)

    slots.closed = True
    threading.Thread(target=release_and_exit).start()  # a signal may have interrupted this thread's own query


def _repeat(chore: Callable[[], None], seconds: float) -> None:
    while True:
        attempt(chore)
        time.sleep(seconds)


def exit_with_parent() -> None:
    """End this process when its standard input closes, as it does however the supervisor ends."""
    # On Windows, a library that looks at standard input as it loads would wait for this read to end.
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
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
            with subprocess.Popen(command, stdin=subprocess.PIPE, **APART) as worker:
                while worker.poll() is None and not self.stopping.wait(0.2):
                    pass
                worker.kill()
            jobs = Job.objects.filter(worker=worker_name(worker.pid))
            attempt(partial(queue.release, jobs, lost=not self.stopping.is_set()))
            connection.close()
            self.stopping.wait(1)
