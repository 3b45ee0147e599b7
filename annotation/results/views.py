import re
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign
from annotation.campaigns.schemes import ProjectScheme, project_schemes
from annotation.engine.schemes import Scheme
from annotation.kinds.table import kind_of
from annotation.results import reports
from annotation.results.exports import export_file, exports_of
from annotation.results.forms import ImportForm
from annotation.results.importing import delete_import
from annotation.results.schemes import SchemeForm, scheme_text
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import delete_and_return, download, form_page

SENTENCES_PER_PAGE = 25


def _work(request: MemberRequest, pk: int) -> Work:
    return Work.asked(get_object_or_404(Campaign.of(request.project), pk=pk), request.GET)


@researcher_required
def results(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    context: dict[str, Any] = {"campaign": campaign}
    if not campaign.ready:
        return render(request, "annotation/results/page.html", context)
    found = reports.results(Work.asked(campaign, request.GET))
    report = kind_of(campaign).report
    context |= {"results": found, "exports": exports_of(campaign), **report.page_context(found)}
    stopped = [own.id for own in found["people"] if own.stopped and own.finished and not own.left_out]
    context |= {"stopped": stopped, "without_stopped": [*request.GET.getlist("without"), *stopped]}
    return render(request, report.template, context)


@researcher_required
def sentences(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    work = _work(request, pk)
    report = kind_of(work.campaign).report
    found = report.examples(work, request.GET)
    page = paginate(request, found, SENTENCES_PER_PAGE)
    context = {"campaign": work.campaign, "title": found.title, "page": page}
    return render(request, report.examples_template, context)


@researcher_required
def export(request: MemberRequest, project: Project, pk: int, name: str) -> HttpResponse:
    return export_file(_work(request, pk), name)


@researcher_required
def freeze(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    work = _work(request, pk)
    return form_page(request, reports.freeze_form(work.campaign), project=project, work=work)


@researcher_required
def import_file(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, ImportForm, project=project)


@researcher_required
@require_POST
def remove_import(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk)
    delete_import(campaign)
    messages.success(request, f"Deleted “{campaign}”.")
    return redirect("annotation:index", project.pk)


def _campaign_in_key(project: Project, key: str) -> Campaign | None:
    found = re.fullmatch("campaign-([0-9]{1,18})", key)
    return get_object_or_404(Campaign.of(project), pk=found[1], scheme__isnull=False) if found else None


def _scheme(project: Project, key: str) -> Scheme:
    """A built-in scheme, one of the project's own, or with the key `campaign-ID` a campaign's copy."""
    if campaign := _campaign_in_key(project, key):
        return Scheme.from_record(campaign.scheme)
    if (found := project_schemes(project).get(key)) is None:
        raise Http404
    return found


@researcher_required
def schemes(request: MemberRequest, project: Project) -> HttpResponse:
    return render(request, "annotation/results/schemes.html", {"schemes": project_schemes(project)})


@researcher_required
def scheme(request: MemberRequest, project: Project, key: str) -> HttpResponse:
    found = _scheme(project, key)
    if "download" in request.GET:
        return download(scheme_text(found.record) + "\n", f"{found.name}.json", "application/json")
    stored = ProjectScheme.objects.get(pk=key) if key.isdecimal() else None
    context = {"scheme": found, "key": key, "stored": stored, "campaign": _campaign_in_key(project, key)}
    return render(request, "annotation/results/scheme.html", context)


@researcher_required
def add_scheme(request: MemberRequest, project: Project) -> HttpResponse:
    original = _scheme(project, request.GET["copy"]) if "copy" in request.GET else None
    start = original and {**original.record, "name": f"{original.name[:70]}, adapted"}
    return form_page(request, SchemeForm, "annotation/results/scheme_form.html", project=project, start=start)


@researcher_required
def change_scheme(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    stored = get_object_or_404(ProjectScheme, project=project, pk=pk)
    return form_page(
        request, SchemeForm, "annotation/results/scheme_form.html", project=project, stored=stored
    )


@researcher_required
@require_POST
def delete_scheme(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    stored = get_object_or_404(ProjectScheme, project=project, pk=pk)
    return delete_and_return(request, stored, "annotation:schemes")
