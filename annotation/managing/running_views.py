"""Researchers' pages for a campaign that is running: its growth, its workload, and who works on it."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.campaigns.models import Campaign
from annotation.managing import hiring
from annotation.managing.growing import GrowForm
from annotation.managing.leaving import StatusForm
from annotation.managing.workload import WorkloadForm
from workbench.projects import fresh_secrets, invitations
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.views import form_page


def _campaign(project: Project, pk: int) -> Campaign:
    return get_object_or_404(Campaign.of(project), pk=pk, imported=False)


@researcher_required
def grow(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, GrowForm, project=project, campaign=_campaign(project, pk))


@researcher_required
def workload(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, WorkloadForm, project=project, campaign=_campaign(project, pk))


@researcher_required
def status(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, StatusForm, project=project, campaign=_campaign(project, pk))


@never_cache
@researcher_required
def hired(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign, posted = _campaign(project, pk), request.POST if request.method == "POST" else None
    checking = "codes" in request.POST
    form = hiring.JoinLinkForm(
        None if checking else posted, project=project, campaign=campaign, issuer=request.user
    )
    codes_form = hiring.CodesForm(posted if checking else None, project=project, campaign=campaign)
    if form.is_valid():
        fresh_secrets.keep(request, form.save())
        return redirect("annotation:hiring", project.pk, pk)
    links = list(hiring.links_of(campaign))
    usable = [link for link in links if link.state == "open"]
    context = {
        "campaign": campaign,
        "form": form,
        "links": links,
        "fresh": fresh_secrets.newest(fresh_secrets.recall(request, usable)),
        "local": invitations.links_are_local(),
        "codes_form": codes_form,
        "claims": codes_form.save() if codes_form.is_valid() else [],
    }
    return render(request, "annotation/hiring.html", context)


@researcher_required
@require_POST
def revoke_join_link(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    link = get_object_or_404(project.join_links, pk=pk)
    link.revoke()
    return redirect(
        "annotation:hiring", project.pk, get_object_or_404(Campaign.of(project), key=link.scope).pk
    )
