from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from workbench.jobs import queue
from workbench.jobs.models import ACTIVE
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import download_lines

LOG_LINES = 200


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    context = {
        "page": paginate(request, project.jobs.all()),
        "live": project.jobs.filter(status__in=ACTIVE).exists(),
    }
    return render(request, "jobs/index.html", context)


@researcher_required
def summary(request: MemberRequest, project: Project) -> HttpResponse:
    return render(
        request, "jobs/summary.html", {"jobs": project.jobs.filter(status__in=ACTIVE).order_by("id")}
    )


@researcher_required
def detail(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """A job and the end of its log. `?download` gives the whole log."""
    job = get_object_or_404(project.jobs, pk=pk)
    if "download" in request.GET:
        entries = [(job.created, "Queued."), *job.log.values_list("time", "text")]
        lines = (f"{time:%Y-%m-%d %H:%M:%S %Z}\t{text}" for time, text in entries)
        return download_lines(lines, f"job {job.pk} {job.title[:80]}.log")
    latest = list(job.log.order_by("-id")[:LOG_LINES])
    context = {"job": job, "log": latest[::-1], "left_out": job.log.count() - len(latest)}
    return render(request, "jobs/detail.html", context)


@researcher_required
def panel(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """A running job's progress. When the job ends, the page that shows it reloads."""
    job = get_object_or_404(project.jobs, pk=pk)
    return render(request, "jobs/panel.html", {"job": job}) if job.active else HttpResponseClientRefresh()


@researcher_required
@require_POST
def cancel(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    queue.cancel(job := get_object_or_404(project.jobs, pk=pk))
    return redirect(job.result_url or job)


@researcher_required
@require_POST
def retry(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    queue.retry(job := get_object_or_404(project.jobs, pk=pk))
    return redirect(job.result_url or job)
