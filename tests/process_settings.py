"""The settings of a process that shares a test's database, and may walk into a trap.

A trap such as "kill rename|sql 7" springs just before the seventh step of those kinds that a job or a request
takes: `open`, `mkdir` or `rename` among the results, or an `sql` statement. Steps are counted rather than
timed, so that a machine of any speed stops in the middle of its work. "hang" stops only that thread, and
prints a line.
"""

import itertools
import os
import signal
import sys
import threading

from django.db.backends.signals import connection_created

from workbench.settings import *  # noqa: F403
from workbench.settings import DATA_DIR, DATABASES

DATABASES["default"]["NAME"] = os.environ["TRIAL_DATABASE"]


def _set_trap(action, kinds, place):
    steps, results = itertools.count(1), str(DATA_DIR / "results")

    def step(kind):
        if kind in kinds.split("|") and _at_work() and next(steps) == int(place):
            if action == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            print("trapped", flush=True)
            threading.Event().wait()

    def on_event(event, arguments):
        if event in ("open", "os.mkdir", "os.rename") and str(arguments[0]).startswith(results):
            step(event.removeprefix("os."))

    def on_statement(execute, *arguments):
        step("sql")
        return execute(*arguments)

    def watch(connection, **_):
        connection.execute_wrappers = [on_statement]

    sys.addaudithook(on_event)
    connection_created.connect(watch, weak=False)


def _at_work():
    return threading.current_thread().name.startswith(("ThreadPoolExecutor", "waitress"))


if trap := os.environ.get("TRIAL_TRAP"):
    _set_trap(*trap.split(" "))
