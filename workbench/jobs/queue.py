"""Every change of a job's state that happens outside its own run."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, TypeVar

from django.apps import apps
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from workbench.core.errors import InputError
from workbench.jobs.models import ACTIVE, STOPPED, Job, Result, Status
from workbench.projects.models import Project

R = TypeVar("R", bound=Result)

TASK = "workbench.run_job"
LEASE = timedelta(seconds=30)
REPUBLISH_AFTER = timedelta(seconds=60)
MAX_LOSSES = 3


@transaction.atomic
def enqueue(
    project: Project, kind: str, title: str, needs: Iterable[Result | Job | None] = (), **fields: Any
) -> Job:
    """Queue the handler `kind`, to start once the jobs behind `needs` are done. `fields` are the job's."""
    job = Job.objects.create(project=project, kind=kind, title=title[:200], **fields)
    needed = [need.job if isinstance(need, Result) else need for need in needs]
    job.needs.set([need for need in needed if need])
    if stopped := job.needs.filter(status__in=STOPPED).first():
        raise InputError(f"This needs the job “{stopped}”, which has stopped. Retry that job first.")
    publish(Job.objects.filter(pk=job.pk))
    return job


@transaction.atomic
def start(result: R, kind: str, title: str, needs: Iterable[Result | Job | None] = ()) -> R:
    """Save a new result, and queue the job that makes it. The handler finds it with `run.result`."""
    result.save()
    result.job = enqueue(result.project, kind, title, needs, **result.job_fields())
    result.save(update_fields=["job"])
    return result


def runnable(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Those that are queued and wait for no other job."""
    unfinished = Job.needs.through.objects.exclude(to_job__status=Status.DONE).values("from_job")
    return jobs.filter(status=Status.QUEUED).exclude(pk__in=unfinished)


def batched(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Those that are steps of a batch, such as a study, behind which no other job should have to wait.

    An app's `batch_jobs` names the jobs that end its batches. The steps are the jobs that these need.
    """
    kinds = [
        f"{app.label}.{name}" for app in apps.get_app_configs() for name in getattr(app, "batch_jobs", ())
    ]
    return jobs.filter(needed_by__kind__in=kinds)


def publish(jobs: QuerySet[Job]) -> None:
    """Once the transaction commits, tell the workers of those among `jobs` that can run."""

    def send() -> None:
        from workbench.jobs.broker import app  # a process that queues nothing need not import Celery

        for pk in list(runnable(jobs).order_by("id").values_list("pk", flat=True)):
            app.send_task(TASK, [pk])
            Job.objects.filter(pk=pk).update(published=timezone.now())

    transaction.on_commit(send, robust=True)


@transaction.atomic
def stop(jobs: QuerySet[Job], status: Status, error: str = "", blocked: bool = False) -> None:
    """End active jobs as failed or cancelled, and with them every job that waits for them."""
    for job in Job.objects.filter(pk__in=jobs.values("pk"), status__in=ACTIVE).select_for_update():
        Job.objects.filter(pk=job.pk).update(status=status, error=error, blocked=blocked, lease=None)
        job.log.create(text=error or "Cancelled.")
        _stop_waiting_for(job, status)


def _stop_waiting_for(job: Job, status: Status) -> None:
    """Stop the jobs that need a job which has stopped."""
    stop(job.needed_by.all(), status, f"It needs the job “{job}”, which has stopped.", blocked=True)


def cancel(job: Job) -> None:
    """A running job notices at its next heartbeat, and can write nothing from now on."""
    stop(Job.objects.filter(pk=job.pk), Status.CANCELLED)


@transaction.atomic
def end_early(job: Job, reason: str) -> None:
    """Count an unfinished job as done at its last checkpoint, so that the jobs behind it go on."""
    done = {
        "status": Status.DONE,
        "progress": 1,
        "activity": "",
        "error": "",
        "blocked": False,
        "lease": None,
    }
    Job.objects.filter(pk=job.pk).update(**done)
    job.log.create(text=reason)
    for waiting in job.needed_by.filter(blocked=True).exclude(needs__status__in=STOPPED):
        retry(waiting)
    publish(job.needed_by.all())


@transaction.atomic
def retry(job: Job) -> None:
    """Queue a stopped job again from its checkpoint, with what it needs and what it stopped."""
    same = Job.objects.filter(pk=job.pk)
    fresh = {"status": Status.QUEUED, "error": "", "blocked": False, "losses": 0}
    if not same.filter(status__in=STOPPED).update(**fresh):
        return
    job.log.create(text="Queued again.")
    for needed in job.needs.filter(status__in=STOPPED):
        retry(needed)
    for waiting in job.needed_by.filter(blocked=True).exclude(needs__status__in=STOPPED):
        retry(waiting)
    publish(same)


@transaction.atomic
def release(jobs: QuerySet[Job], lost: bool) -> None:
    """Take running jobs back from a worker that was stopped, or `lost`. They resume from a checkpoint."""
    for job in jobs.filter(status=Status.RUNNING).select_for_update():
        same = Job.objects.filter(pk=job.pk)
        if lost and job.losses + 1 >= MAX_LOSSES:
            cause = f"Its worker died {MAX_LOSSES} times at this step, most likely for lack of memory."
            stop(same, Status.FAILED, cause)
            continue
        same.update(status=Status.QUEUED, lease=None, losses=F("losses") + int(lost))
        job.log.create(text="The worker stopped. The job resumes from its checkpoint.")
        publish(same)


def reconcile() -> None:
    """Requeue the jobs whose lease ran out, and send again the messages that may have been lost."""
    now = timezone.now()
    expired = Job.objects.filter(status=Status.RUNNING, lease__lt=now)
    if expired.exists():
        release(expired, lost=True)
    # On PostgreSQL a job can stop unseen by the transaction that queues another behind it.
    for job in Job.objects.filter(status__in=STOPPED, needed_by__status=Status.QUEUED).distinct():
        _stop_waiting_for(job, Status(job.status))
    publish(Job.objects.filter(Q(published=None) | Q(published__lt=now - REPUBLISH_AFTER)))
