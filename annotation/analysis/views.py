"""`sentences`, `agreement` and `corrections` are fragments of the translation app's pages."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.analysis import agreement as metric_agreement
from annotation.analysis.browser import ALL_ERRORS, JudgedForm
from annotation.analysis.corrections import RebuildForm, SendForm, campaigns_for, traced_output
from annotation.analysis.evidence import HumanEvidence
from annotation.campaigns.models import Campaign
from translation.outputs.choosing import comparison_in
from translation.tracing.views import output_in
from workbench.core.errors import InputError
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import form_page


@researcher_required
def sentences(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = JudgedForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    page = paginate(request, form.rows(shorten=True), form.lines_per_page)
    context = {"form": form, "page": page, "rows": form.with_evidence(page), "all_errors": ALL_ERRORS}
    return render(request, "annotation/analysis/sentences.html", context)


@researcher_required
def agreement(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    evidence = HumanEvidence(comparison_in(project, pk))
    context = {"agreement": metric_agreement.agreement(evidence), "evidence": evidence}
    return render(request, "annotation/analysis/agreement.html", context)


@researcher_required
def corrections(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    output = output_in(project, pk)
    context = {"output": output, "campaigns": campaigns_for(output)}
    return render(request, "annotation/analysis/corrections.html", context)


@researcher_required
@require_POST
def send(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return redirect(SendForm.filled(request.POST, project=project, output=output_in(project, pk)).submit())


@researcher_required
def rebuild(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, RebuildForm, project=project, output=output_in(project, pk))


@researcher_required
def rebuild_from(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """From a campaign's page, which knows only the key of the output that was traced."""
    output = traced_output(get_object_or_404(Campaign.of(project), pk=pk))
    if output is None:
        raise InputError(
            "No output that still exists was traced to this campaign. Rebuild from an output's page."
        )
    return redirect("annotation:rebuild", project.pk, output.pk)
