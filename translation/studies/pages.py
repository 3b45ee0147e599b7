"""What the pages and the API show of a study."""

import mimetypes
from collections import Counter
from statistics import mean
from typing import Any, cast

from django.http import Http404, HttpResponse

from translation.engine.studies.plan import seconds_left
from translation.engine.studies.sections import StudyReport
from translation.studies.models import Study
from translation.studies.rendering import report_files
from workbench.core import store
from workbench.jobs import queue
from workbench.jobs.models import Job, Status
from workbench.web.views import download

REPORT_KIND = "report"
TRANSLATING = 0.2  # of the cost of a step that builds a system


def report_of(study: Study) -> StudyReport:
    study.require_ready()
    return cast(StudyReport, store.load(study.folder / "report", REPORT_KIND)[0])


def step_urls(study: Study) -> dict[str, str]:
    """The page behind each step. That of a system is its translation of the test set."""
    return {label: results[-1].get_absolute_url() for label, results in study.made.items()}


def report_file(study: Study, name: str, report: StudyReport | None = None) -> HttpResponse:
    """One of the files of the study's report, or of a longer one."""
    makers = report_files(report or report_of(study), study.name)
    if name not in makers:
        raise Http404(f"The report's files are {', '.join(makers)}.")
    return download(makers[name](), name, mimetypes.guess_type(name)[0] or "text/plain")


def progress(study: Study) -> dict[str, Any]:
    """How far the study is. The estimate takes the steps' costs, and the pace of the jobs that run now."""
    rows, done, seconds = [], 0.0, 0.0
    for step in study.plan.steps:
        results = study.made[step.label]
        jobs = [result.job for result in results]
        job = next((job for job in jobs if job.status != Status.DONE), jobs[0])
        done += step.cost * _share_done(jobs)
        seconds += (spent := sum(job.seconds for job in jobs))
        state = {"status": job.status, "progress": job.progress, "seconds": spent, "error": job.error}
        rows.append({"title": step.title, "url": results[0].get_absolute_url(), "job": job.pk, **state})
    counts = Counter(row["status"] for row in rows)
    assert study.job
    active = study.job.active or counts[Status.RUNNING] + counts[Status.QUEUED] > 0
    left = seconds_left(seconds / max(1, counts[Status.RUNNING]), done, study.plan.cost)
    return {
        "active": active,
        "stopped": study.job.stopped,
        "progress": done / study.plan.cost,
        "done": counts[Status.DONE],
        "seconds_left": left if active else None,
        "steps": rows,
    }


def _share_done(jobs: list[Job]) -> float:
    """Of one step. Any jobs after its first translate with the system that the first builds."""
    first, *later = (job.progress for job in jobs)
    return first + TRANSLATING * (mean(later) - first) if later else first


def stop(study: Study) -> None:
    queue.stop(study.jobs, Status.CANCELLED)


def resume(study: Study) -> None:
    """Queue every stopped step again. A tuning run goes on from its last evaluation."""
    assert study.job
    queue.retry(study.job)
