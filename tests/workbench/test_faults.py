"""Real workers that die, and messages that are lost."""

import os
import signal
import subprocess
import sys
import time

import pytest

from benchmarks.server import Client
from tests.web import TOY_LINKS, toy_pairs

EVALUATIONS = 150


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def start_worker(server):
    workers = []

    def start():
        workers.append(
            subprocess.Popen([sys.executable, "-m", "workbench", "worker"], env=server.environment)
        )
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


def tuning_values(owner, folder):
    project = owner.post("/api/projects/", name="Trial", source_language="es", target_language="en")
    api = f"/api/projects/{project['id']}/"
    files = {name: folder / name for name in ("source", "target", "links")}
    for path, lines in zip(files.values(), (*toy_pairs(400), [TOY_LINKS] * 400), strict=True):
        path.write_text("\n".join(lines))
    corpus = owner.post(f"{api}corpora/", source=files["source"], target=files["target"])
    gold = owner.post(f"{api}gold-sets/", **files)
    return f"{api}tuning-runs/", {"corpus": corpus["id"], "gold": gold["id"], "evaluations": EVALUATIONS}


def test_a_run_survives_a_killed_worker_and_server_with_the_same_result(server, start_worker, tmp_path):
    owner = Client(server.start("--no-demo", "--no-worker"))
    runs, values = tuning_values(owner, tmp_path)

    def state(run):
        return owner.call("get", f"{runs}{run['id']}/").json()

    disturbed, first = owner.post(runs, **values), start_worker()
    until(lambda: state(disturbed)["history"])
    os.kill(first.pid, signal.SIGKILL)
    assert not state(disturbed)["ready"]
    server.kill()
    owner = Client(server.start("--no-demo", "--no-worker"))
    start_worker(), start_worker()
    undisturbed = owner.post(runs, **values)
    until(lambda: state(disturbed)["ready"] and state(undisturbed)["ready"])
    assert len(state(disturbed)["history"]) == EVALUATIONS
    assert state(disturbed)["history"] == state(undisturbed)["history"]
