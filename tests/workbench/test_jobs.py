import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.processes import PATIENCE, until
from tests.web import signed_in
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.progress import advance, note
from workbench.jobs import queue, running
from workbench.jobs.models import Job
from workbench.jobs.slots import Slots


@pytest.fixture
def handle(monkeypatch, project):
    """`handle(function)` queues a job that this function does."""
    handlers = {}
    monkeypatch.setattr(running, "_handler", handlers.__getitem__)

    def enqueue(function, **fields):
        handlers[kind := f"trial.{len(handlers)}"] = function
        return queue.enqueue(project, kind, kind, **fields)

    return enqueue


def state(job):
    job.refresh_from_db()
    return job.status


def expire(job):
    Job.objects.filter(pk=job.pk).update(status="running", lease=timezone.now() - timedelta(seconds=1))
    queue.reconcile()


def test_a_doubled_message_runs_the_job_once(handle):
    runs = []
    job = handle(lambda run: (runs.append(1), running.execute(run.job.pk), note("hello")))
    running.execute(job.pk)
    running.execute(job.pk)
    assert (runs, state(job), job.progress, [line.text for line in job.log.all()]) == (
        [1],
        "done",
        1,
        ["hello"],
    )


def test_a_job_waits_for_what_it_needs(handle, run_jobs):
    order = []
    first = handle(lambda run: order.append("first"))
    second = handle(lambda run: order.append("second"), needs=[first])
    running.execute(second.pk)
    run_jobs()
    assert order == ["first", "second"]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (InputError("Mend the file."), "Mend the file."),
        (MemoryError(), "ran out of memory"),
        (OSError(28, "No space left on device"), "The disk is full"),
        (OSError(13, "Permission denied"), "Permission denied"),
        (KeyError("x"), "a fault in the workbench"),
    ],
)
def test_a_failure_has_a_readable_cause_and_retry_revives_the_chain(handle, run_jobs, error, cause):
    errors = [error]

    def fail_once(run):
        if errors:
            raise errors.pop()

    first = handle(fail_once)
    second = handle(lambda run: None, needs=[first])
    run_jobs(check=False)
    assert (state(first), state(second)) == ("failed", "failed")
    assert cause in first.error
    queue.retry(second)
    run_jobs()
    assert (state(first), state(second)) == ("done", "done")


def test_a_cancelled_job_writes_nothing(handle, project):
    def cancelled_midway(run):
        queue.cancel(run.job)
        advance(0.5)
        with run.finish():
            project.name = "overwritten"
            project.save()

    running.execute((job := handle(cancelled_midway)).pk)
    project.refresh_from_db()
    assert (state(job), project.name) == ("cancelled", "Trial")


def test_a_frozen_worker_cannot_overwrite_its_successor(handle):
    def freeze_on_first_attempt(run):
        if run.job.attempt == 1:
            expire(run.job)
            running.execute(run.job.pk)
        with run.checkpoint({"by": run.job.attempt}):
            pass

    running.execute((job := handle(freeze_on_first_attempt)).pk)
    assert (state(job), job.checkpoint) == ("done", {"by": 2})


def test_a_paused_job_resumes_from_its_checkpoint(handle):
    def count_to_three(run):
        count = run.job.checkpoint.get("count", 0) + 1
        with run.checkpoint({"count": count}, pause=count < 3):
            pass

    job = handle(count_to_three)
    states = [running.execute(job.pk) or state(job) for _ in range(3)]
    assert (states, job.checkpoint) == (["queued", "queued", "done"], {"count": 3})


def test_a_job_that_keeps_killing_workers_is_given_up(handle):
    job = handle(lambda run: None)
    assert [expire(job) or state(job) for _ in range(3)] == ["queued", "queued", "failed"]
    assert "died 3 times" in job.error


def test_a_job_queued_as_the_one_it_needs_fails_does_not_wait_for_ever(handle):
    first = handle(lambda run: None)
    second = handle(lambda run: None, needs=[first])
    Job.objects.filter(pk=first.pk).update(status="failed")
    queue.reconcile()
    assert state(second) == "failed" and str(first) in second.error


def test_a_cancelled_attempt_that_stores_a_part_does_not_fail_the_retry(handle, tmp_path):
    def overtaken(run):
        with store.writing_folder(tmp_path / "part") as draft:
            (draft / "file").write_text("the same")
            store.save(tmp_path / "part", "trial", {}, {})  # the other attempt

    running.execute((job := handle(overtaken)).pk)
    assert state(job) == "done" and [path.name for path in tmp_path.iterdir()] == ["part"]


def test_a_lost_message_is_sent_again(handle, monkeypatch, django_capture_on_commit_callbacks):
    sent = []
    monkeypatch.setattr("workbench.jobs.broker.app.send_task", lambda task, arguments: sent.extend(arguments))
    job = handle(lambda run: None)
    for _ in range(2):
        with django_capture_on_commit_callbacks(execute=True):
            queue.reconcile()
    assert sent == [job.pk]


def test_pages_and_the_api_cancel_and_retry(handle, researcher, member):
    job = handle(lambda run: None)
    api = f"/api{job.get_absolute_url()}"
    assert signed_in(member("judge").person).post(f"{api}cancel/").status_code == 403
    assert researcher.post(f"{api}cancel/").json()["status"] == "cancelled"
    assert "Retry" in researcher.get(job.get_absolute_url()).text
    researcher.post(f"{job.get_absolute_url()}retry/")
    assert [line["text"] for line in researcher.get(f"{api}log/").json()["results"]] == [
        "Cancelled.",
        "Queued again.",
    ]


@pytest.mark.django_db(transaction=True)
def test_a_job_overtakes_the_steps_of_a_study_that_fill_the_worker(handle, project):
    over, slots = threading.Event(), Slots(1)
    steps = [handle(lambda run: over.wait(PATIENCE)) for _ in range(3)]
    queue.enqueue(project, "translation.report_study", "Report", steps)
    consumer = threading.Thread(target=lambda: [slots.take(step.pk) for step in steps])
    consumer.start()
    try:
        until(lambda: state(steps[0]) == "running")
        short, long, later = handle(lambda run: None), handle(lambda run: over.wait(PATIENCE)), handle(print)
        until(lambda: slots.let_others_overtake() or state(long) == "running")
        slots.let_others_overtake()
        assert [state(job) for job in (short, *steps, later)] == ["done", "running", *["queued"] * 3]
    finally:
        over.set()
        consumer.join()
    until(lambda: state(long) == "done")
