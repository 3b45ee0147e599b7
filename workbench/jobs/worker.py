"""The worker process, and the supervisor that keeps one alive beside the web server."""

import logging
import os
import subprocess
import sys
import threading
import time
import warnings

from django.db import close_old_connections

from workbench.jobs import queue
from workbench.jobs.models import Job
from workbench.jobs.running import execute, worker_name

RECONCILE_SECONDS = 5
NICENESS = 10  # people who are saving their work come before jobs

logger = logging.getLogger(__name__)


def work(jobs_at_once: int) -> None:
    """Run jobs until stopped. They run on threads, which share compiled kernels and prepared corpora."""
    from celery.exceptions import SecurityWarning

    from workbench.celery import app  # the web process imports this module for its supervisor alone

    @app.task(name=queue.TASK)
    def run_job(job_id: int) -> None:
        close_old_connections()
        execute(job_id)

    warnings.simplefilter("ignore", SecurityWarning)  # Celery's advice on root is about pickle, which is off
    os.nice(NICENESS)
    queue.publish(Job.objects.all())
    threading.Thread(target=_reconcile_forever, daemon=True).start()
    quiet = ["--without-mingle", "--without-gossip", "--without-heartbeat", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", "--pool=threads", f"--concurrency={jobs_at_once}", *quiet])


def _reconcile_forever() -> None:
    while True:
        try:
            close_old_connections()
            queue.reconcile()
        except Exception:
            logger.exception("Could not reconcile the jobs; trying again")
        time.sleep(RECONCILE_SECONDS)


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
            try:
                queue.release(
                    Job.objects.filter(worker=worker_name(worker.pid)), lost=not self.stopping.is_set()
                )
            except Exception:
                logger.exception("Could not requeue the worker's jobs; their leases will run out")
            self.stopping.wait(1)
