"""Real workers that die or run out of memory, a broker that restarts, and a disk that fills up."""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from django.db import connection

from annotation.campaigns.models import Campaign
from annotation.managing.forms import CampaignForm
from tests.annotation.campaigns.people import numbered_pairs
from tests.processes import (
    PATIENCE,
    WORKBENCH,
    Caller,
    end,
    full_disk,
    jobs_ended,
    outlast,
    stray_files,
    sweep_next_week,
    until,
)
from tests.web import upload
from workbench.core import store
from workbench.corpora import importing
from workbench.corpora.forms import CorpusForm
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue
from workbench.jobs.models import Job
from workbench.jobs.worker import Supervisor
from workbench.storage.full_disk import is_full_disk

STEPS = 80  # about as many as the jobs of `queue_work` take


@pytest.fixture(autouse=True)
def imports_wait_for_a_worker(monkeypatch):
    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)


@pytest.fixture
def queue_work(project, make_corpus):
    """Queues an import that splits off a test set, and a campaign on its text."""

    def start():
        corpus = make_corpus(*numbered_pairs(30), test_pairs=5)
        return CampaignForm.filled({"kind": "links", "corpus": corpus.pk}, project=project).submit()

    return start


def made(campaign):
    campaign = Campaign.objects.get(pk=campaign.pk)
    corpora = ParallelCorpus.objects.filter(job=campaign.corpus.job)
    texts = [(corpus.pairs, corpus.text.bitext.digest) for corpus in corpora]
    return campaign.state, list(campaign.items.values_list("line", flat=True)), texts


def long_lines(megabytes):
    return ["x" * (2**16 - 1)] * 16 * megabytes


def keep_busy(worker, queue_work):
    """Gives the work that it died at."""
    while True:
        campaign = queue_work()
        until(lambda: worker.poll() or jobs_ended())
        if worker.poll():
            return campaign


def test_a_worker_killed_at_random_moments_spoils_nothing(spawn, queue_work, run_jobs, researcher):
    undisturbed = queue_work()
    run_jobs()
    for place in random.Random(1).sample(range(1, STEPS), 5):
        worker = spawn("worker", "--jobs", "1", trap=f"kill open|mkdir|rename|sql {place}")
        campaign = keep_busy(worker, queue_work)
        assert worker.returncode == -signal.SIGKILL
        campaign.refresh_from_db()
        assert made(campaign) == made(undisturbed) if campaign.ready else not campaign.items.exists(), place
        pairs = researcher.get(f"/api{campaign.corpus.get_absolute_url()}pairs/")
        assert pairs.json()["count"] == 25 if campaign.corpus.ready else pairs.status_code == 400, place
        outlast(worker)
        run_jobs()
        assert made(campaign) == made(undisturbed), place
    sweep_next_week()
    assert jobs_ended() and not stray_files()


def test_a_job_that_kills_each_new_worker_fails_and_can_be_retried(spawn, queue_work, run_jobs, monkeypatch):
    monkeypatch.setenv("TRIAL_TRAP", "kill rename 1")
    campaign = queue_work()
    with Supervisor():
        until(jobs_ended)
    waiting, killer = Job.objects.all()
    assert (killer.status, killer.attempt, waiting.status) == ("failed", 3, "failed")
    assert "lack of memory" in killer.error and str(killer) in waiting.error
    queue.retry(waiting)
    run_jobs()
    assert made(campaign)[0] == "open"


def test_a_worker_that_is_told_to_stop_hands_its_job_back(spawn, queue_work):
    job = queue_work().corpus.job
    worker = spawn("worker", "--jobs", "1", trap="hang rename 1")
    assert worker.stdout.readline() == "trapped\n"
    worker.terminate()
    worker.wait(PATIENCE)
    job.refresh_from_db()
    assert (job.status, job.losses) == ("queued", 0)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process")
def test_a_job_that_runs_out_of_memory_says_so_and_the_worker_goes_on(spawn, make_corpus):
    worker = spawn("worker", "--jobs", "1", MALLOC_ARENA_MAX="1")  # or idle threads reserve more at any time
    make_corpus(*numbered_pairs(3))
    until(jobs_ended)
    used = int(re.search(r"VmSize:\s*(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[1]) << 10
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.prlimit(worker.pid, resource.RLIMIT_AS, (used + (24 << 20), hard))
    make_corpus(long_lines(32), long_lines(32))
    until(jobs_ended)
    resource.prlimit(worker.pid, resource.RLIMIT_AS, (hard, hard))  # threads' stacks differ between machines
    make_corpus(*numbered_pairs(3))
    until(jobs_ended)
    small, large, _ = Job.objects.all()
    assert (small.status, large.status) == ("done", "failed")
    assert "ran out of memory" in large.error


def test_two_workers_given_each_message_many_times_run_each_job_once(spawn, queue_work):
    spawn("worker"), spawn("worker")
    campaigns = []

    def both_have_worked():
        campaigns.append(queue_work())
        for _ in range(4):
            queue.publish(Job.objects.all())
        until(jobs_ended)
        return len(set(Job.objects.values_list("worker", flat=True))) == 2

    until(both_have_worked)
    assert set(Job.objects.values_list("status", "attempt")) == {("done", 1)}
    assert all(made(campaign) == made(campaigns[0]) for campaign in campaigns)


@pytest.fixture
def start_redis():
    """Starts an empty Redis, always on the same socket. Gives the process and its address."""
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server (apt install redis-server)")
    started = []
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short

        def start():
            command = ["redis-server", "--port", "0", "--unixsocket", f"{folder}/redis", "--save", ""]
            started.append(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True))
            assert any("ready to accept" in line.lower() for line in started[-1].stdout)
            return started[-1], f"redis+socket://{folder}/redis"

        yield start
        for process in started:
            end(process)


def test_jobs_outlive_a_broker_that_restarts_without_its_messages(spawn, start_redis, project, owner):
    redis, address = start_redis()
    worker = spawn("worker", WORKBENCH_BROKER_URL=address)
    server = spawn("serve", "--port", "0", "--no-demo", "--no-worker", WORKBENCH_BROKER_URL=address)
    call = Caller(server, owner, project)
    corpus = call("post", "corpora/", files={"source": ("text", "una casa ||| a house")})["id"]

    def queue_job():
        call("post", "campaigns/", json={"kind": "links", "corpus": corpus})

    queue_job()
    until(jobs_ended)
    end(redis)
    queue_job()
    # As if sent, so that only the new connection, and not the reconciler, can bring its message back.
    Job.objects.update(published="2100-01-01T00:00Z")
    start_redis()
    until(jobs_ended)
    queue_job()
    until(jobs_ended)
    assert worker.poll() is None
    assert [campaign.state for campaign in Campaign.objects.all()] == ["open"] * 3


@pytest.mark.parametrize("size", [1100, 5000, 500_000])
def test_a_folder_that_does_not_fit_is_never_stored_in_part(tmp_path, size):
    with full_disk(room=1000), pytest.raises(OSError) as raised:
        store.save(tmp_path / "part", "trial", {}, {"values": np.zeros(size, np.uint8)})
    assert is_full_disk(raised.value) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", ["/api{}corpora/", "{}corpora/new/"])
def test_an_upload_to_a_full_disk_is_refused_and_leaves_nothing(spawn, project, researcher, path):
    values = dict(CorpusForm.filled({"source": upload("text", ["una casa ||| a house"])}).data.lists())
    with full_disk():
        reply = researcher.post(path.format(project.get_absolute_url()), values)
    assert reply.status_code == 507 and "disk is full" in reply.text
    assert not Job.objects.exists() and not stray_files()


def test_a_command_names_a_database_that_it_cannot_open(tmp_path):
    variables = {
        "DJANGO_SETTINGS_MODULE": "workbench.settings",
        "DATABASE_URL": f"sqlite:///{tmp_path}/no/such",
    }
    done = subprocess.run([*WORKBENCH, "signin"], env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "database cannot be used" in done.stderr


def test_a_job_on_a_full_disk_says_so_and_succeeds_once_there_is_room(spawn, make_corpus, run_jobs):
    corpus = make_corpus(long_lines(2), long_lines(2), text_form="raw")
    if connection.vendor == "sqlite":  # leave its log room for the news
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with full_disk(room=1 << 20):
        run_jobs(check=False)
    job = Job.objects.get()
    assert (job.status, job.error) == ("failed", "The disk is full. Make room, then retry.")
    assert [part.name for part in corpus.folder.iterdir()] == ["upload"]
    queue.retry(job)
    run_jobs()
    assert ParallelCorpus.objects.get().text.original_lines(1) == long_lines(2)
