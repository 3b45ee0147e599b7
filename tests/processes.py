"""Fixtures for real servers and workers, and for the faults that they meet.

Tests wait for conditions, never for a time, and move the clock by changing rows and files.
"""

import os
import re
import resource
import socket
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import requests
from django.conf import settings
from django.db import connection
from django.utils import timezone

from workbench.jobs import queue, shared_work
from workbench.jobs.broker import app
from workbench.jobs.models import ACTIVE, Job
from workbench.projects.models import Credential
from workbench.storage import disk

PATIENCE = 400  # seconds; enough for the first jobs to compile their kernels
WORKBENCH = [sys.executable, "-m", "workbench"]


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def jobs_ended():
    return not Job.objects.filter(status__in=ACTIVE).exists()


def outlast(process):
    """Skip the minute in which a dead process's leases run out and the messages it held count as lost."""
    process.wait(PATIENCE)
    Job.objects.filter(worker__endswith=f":{process.pid}").update(lease=timezone.now() - timedelta(seconds=1))
    Job.objects.filter(status="queued").update(published=None)
    queue.reconcile()


def sweep_next_week():
    past = time.time() - 7 * 24 * 3600
    for path in settings.DATA_DIR.rglob("*"):
        os.utime(path, (past, past))
    disk.sweep()
    shared_work.sweep()


def stray_files():
    """Folders without a row, drafts, and uploads, which no finished corpus needs."""
    owned = {result.folder for model in disk.result_models() for result in model.objects.all()}
    places = ("results/*", "results/*/.*", "results/*/upload")
    return {path for place in places for path in settings.DATA_DIR.glob(place)} - owned


@contextmanager
def full_disk(room=0):
    """The system refuses this process's writes past `room` bytes of any file. That needs no root."""
    limits, cached = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # Python would keep half a module
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        sys.dont_write_bytecode = cached


def sign_in_link(process):
    """Waits until the server listens."""
    for line in process.stdout:
        if link := re.search(r"http\S+#\w+", line):
            return link.group()
    pytest.fail("the server did not start")


class Caller:
    """Calls a project's API on a server that `spawn` started."""

    def __init__(self, server, person, project):
        self.api = f"{sign_in_link(server).partition('/signin/')[0]}/api{project.get_absolute_url()}"
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = (
            f"Bearer {Credential.issue(person, Credential.Kind.TOKEN).secret}"
        )

    def __call__(self, method, path, **options):
        reply = self.session.request(method, self.api + path, timeout=PATIENCE, **options)
        assert reply.ok, reply.text
        return reply.json()


def end(process):
    process.kill()
    process.wait()
    process.stdout.close()


@pytest.fixture
def spawn(transactional_db, settings, tmp_path, monkeypatch):
    """`spawn("worker", trap="kill rename 1")` starts a command on the test's database, files and broker.

    Traps are explained in tests/process_settings.py.
    """
    broker, settings.DATA_DIR = settings.DATA_DIR / "broker", tmp_path / "data"
    broker.mkdir(exist_ok=True)
    app.control.purge()  # the messages of earlier tests
    settings.DATA_DIR.mkdir(exist_ok=True)
    (settings.DATA_DIR / "broker").symlink_to(broker)
    monkeypatch.setenv("WORKBENCH_DATA", str(settings.DATA_DIR))
    monkeypatch.setenv("TRIAL_DATABASE", str(connection.settings_dict["NAME"]))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.process_settings")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    processes = []

    def start(*arguments, trap="", **variables):
        environment = os.environ | {"TRIAL_TRAP": trap, **variables}
        processes.append(
            subprocess.Popen([*WORKBENCH, *arguments], env=environment, stdout=subprocess.PIPE, text=True)
        )
        return processes[-1]

    yield start
    for process in processes:
        end(process)


class Server:
    """`workbench serve` as a newcomer starts it, on no data. It can be killed and started again."""

    def __init__(self, folder, database, port):
        self.environment = {**os.environ, "WORKBENCH_DATA": str(folder), "DATABASE_URL": database}
        self.environment["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.process = None

    def start(self, *arguments):
        """Gives the owner's sign-in link."""
        command = [*WORKBENCH, "serve", "--port", str(self.port), *arguments]
        self.process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        return sign_in_link(self.process)

    def kill(self):
        if self.process:
            end(self.process)


@pytest.fixture
def server(tmp_path):
    with closing(socket.socket()) as holder:  # bound, so that nobody else is given the port between starts
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("", 0))
        server = Server(tmp_path / "data", _new_database(), holder.getsockname()[1])
        yield server
        server.kill()


def _new_database():
    """When the tests run on PostgreSQL, so does each server, in a database of its own."""
    if not (url := os.environ.get("DATABASE_URL")):
        return ""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    return urlsplit(url)._replace(path=name).geturl()
