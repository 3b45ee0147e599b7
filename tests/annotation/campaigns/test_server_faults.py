"""What the server acknowledges stays: through kill -9, a full disk and a race for the last item."""

import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from itertools import count

import pytest
import requests
from django.db import connection

from annotation.campaigns.models import Task
from annotation.campaigns.trail import Revision
from tests.annotation.campaigns.people import ANSWERS
from tests.processes import PATIENCE, Caller, full_disk, outlast, stray_files, sweep_next_week
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.models import Job

SAVING, UPLOADING = "sql", "open|mkdir|rename"


def work_until_the_server_dies(caller, campaign, writer):
    """Saves answers and uploads text by turns. Gives the changes and the corpora that were acknowledged."""
    changes, corpora = [], []
    with suppress(requests.ConnectionError):
        for sequence in count(1):
            task = caller("post", f"work/{campaign.pk}/draw/")["tasks"][0]
            change = {"writer": writer, "sequence": sequence, "revision": task["revision"], "state": "done"}
            caller("put", f"tasks/{task['id']}/", json={**change, "answer": ANSWERS["links"]})
            changes.append((task["id"], writer, sequence))
            corpora.append(caller("post", "corpora/", files={"source": ("text", "una ||| one")})["id"])
    return changes, corpora


def test_a_server_killed_at_random_moments_keeps_what_it_acknowledged(spawn, open_campaign, owner, run_jobs):
    campaign, chance, saves = open_campaign("links", size=60), random.Random(1), 0
    for kinds, steps in ((SAVING, 200), (SAVING, 200), (UPLOADING, 40), (UPLOADING, 40)):
        trap = f"kill {kinds} {chance.randrange(1, steps)}"
        server = spawn("serve", "--port", "0", "--no-demo", "--no-worker", trap=trap)
        caller = Caller(server, owner, campaign.project)
        changes, corpora = work_until_the_server_dies(caller, campaign, writer=str(server.pid))
        assert server.wait(PATIENCE) == -signal.SIGKILL
        saves += len(changes)

        assert set(changes) <= set(Revision.objects.values_list("task", "writer", "sequence")), trap
        done = Task.objects.filter(state="done")
        assert sorted(task.pk for task in done) == sorted(Revision.objects.values_list("task", flat=True)), (
            trap
        )
        assert all(len(task.answer["links"]) == 2 for task in done), trap
        assert all(item.vacancies + item.tasks.count() == 1 for item in campaign.items.all()), trap
        assert set(corpora) <= {corpus.pk for corpus in ParallelCorpus.objects.all() if corpus.ready}, trap
        outlast(server)
        run_jobs()
        assert all(len(corpus.text.bitext) == corpus.pairs for corpus in ParallelCorpus.objects.all()), trap
    sweep_next_week()
    assert saves and not Job.objects.exclude(status="done").exists() and not stray_files()


def test_a_save_to_a_full_disk_is_not_acknowledged_and_can_be_sent_again(
    transactional_db, open_campaign, worker
):
    person = worker(open_campaign("links"))
    task = person.draw()
    with full_disk():
        reply = person.save(task, sequence=1)
    # PostgreSQL writes to a disk of its own. The work page sends a change again after a 507.
    assert (reply.status_code, Revision.objects.count()) == {"sqlite": (507, 0), "postgresql": (200, 1)}[
        connection.vendor
    ]
    assert person.save(task, sequence=1).status_code == 200
    assert (Revision.objects.count(), Task.objects.counted().count()) == (1, 1)


@pytest.mark.parametrize("kind", ["links", "judgments"])
def test_of_two_people_who_claim_the_last_item_one_gets_it(
    transactional_db, open_campaign, worker, kind, monkeypatch
):
    campaign = open_campaign(kind, size=1)
    together = threading.Barrier(2, timeout=PATIENCE)
    # The threads stand for two server processes, which share no lock but the database's.
    monkeypatch.setattr("annotation.work.api.taking_turns", nullcontext)

    def meet_at_the_lock(execute, statement, *arguments):
        if statement == "BEGIN IMMEDIATE" or statement.endswith("FOR UPDATE"):
            together.wait()
        return execute(statement, *arguments)

    def claim(person):
        with closing(connection), connection.execute_wrapper(meet_at_the_lock):
            return len(person.hand()["tasks"])

    with ThreadPoolExecutor(2) as threads:
        hands = sorted(threads.map(claim, [worker(campaign), worker(campaign)]))
    assert (hands, Task.objects.count(), campaign.items.get().vacancies) == ([0, 1], 1, 0)
