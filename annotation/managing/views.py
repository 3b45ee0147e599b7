"""Researchers' pages."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.campaigns import progress
from annotation.campaigns.models import Campaign
from annotation.kinds.table import kind_of
from annotation.managing import changing
from annotation.managing.forms import CampaignForm
from annotation.managing.growing import latest_growth
from annotation.review import queue
from annotation.work import access, adjudication, showing
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import form_page

SUMMARY_ROWS = 6


def _with_completion(campaigns: Iterable[Campaign]) -> dict[str, Any]:
    campaigns = list(campaigns)
    return {"rows": list(zip(campaigns, progress.completions(campaigns), strict=True))}


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    page = paginate(request, Campaign.of(project))
    return render(request, "annotation/index.html", {"page": page, **_with_completion(page)})


@researcher_required
def summary(request: MemberRequest, project: Project) -> HttpResponse:
    return render(request, "annotation/table.html", _with_completion(Campaign.of(project)[:SUMMARY_ROWS]))


@researcher_required
def new(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, CampaignForm, project=project)


@researcher_required
def detail(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    if campaign.imported:
        return redirect("annotation:results", project.pk, pk)
    context = {
        "campaign": campaign,
        "public_title": showing.title(campaign),
        "completion": progress.completions([campaign])[0],
        "people": progress.people(campaign),
        "may_work": access.may_work(campaign, request.membership),
        "disputed": adjudication.unsettled(campaign).count(),
        "queued": queue.listed(campaign, "open").count(),
        "excluded": queue.listed(campaign, "excluded").count(),
        "role": kind_of(campaign).role,
        "can_grow": kind_of(campaign).growth is not None,
        "growth": latest_growth(campaign),
    }
    return render(request, "annotation/campaign.html", context)


@researcher_required
def tasks(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    page = paginate(request, progress.find_tasks(campaign, request.GET))
    page.object_list = progress.tasks_with(page)
    context = {"campaign": campaign, "page": page, "filters": progress.TASK_FILTERS}
    return render(request, "annotation/tasks.html", context)


@researcher_required
def edit(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    return form_page(request, changing.EditForm, project=project, campaign=campaign)


@researcher_required
@require_POST
def state(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    return redirect(changing.StateForm(request.POST, project=project, campaign=campaign).submit())


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    changing.delete_campaign(campaign)
    messages.success(request, f"Deleted “{campaign}”.")
    return redirect("annotation:index", project.pk)
