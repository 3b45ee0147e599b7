from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from translation.findings.forms import GlossaryForm, LinkForm
from translation.findings.models import Glossary
from translation.findings.reports import FindingsForm, LinkedForm, MissesForm, TermsForm, table_rows
from translation.findings.stored import remove_links
from translation.findings.words import WordForm
from translation.outputs.choosing import comparison_in
from translation.outputs.downloads import CSV, table_name
from translation.outputs.models import Output
from workbench.core.formats.spreadsheets import csv_text
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import download, form_page


def _context(form: LinkedForm) -> dict[str, Any]:
    """`browser` starts the address of the sentences behind a figure.

    `turned` does so for the baseline's own figures, and keeps its rival beside it.
    """
    comparison, baseline = form.comparison, form.baseline_output
    browser = f"{comparison.get_absolute_url()}?{form.narrowing}" + (
        f"baseline={baseline.pk}&" if baseline else ""
    )
    rival = form.cleaned_data["output"]
    return {
        "form": form,
        "view": form,
        "comparison": comparison,
        "links": form.links,
        "browser": browser,
        "turned": f"{comparison.get_absolute_url()}?{form.narrowing}baseline={rival}&" if rival else browser,
        "shown": f"{comparison.get_absolute_url()}?{form.same_outputs}",
        "source_direction": form.project.source_direction,
        "target_direction": form.project.target_direction,
    }


@researcher_required
def findings(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = FindingsForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    report = form.report()
    if "csv" in request.GET:
        name = table_name(form, f"likely errors {form.cleaned_data['domain']}".strip())
        return download(csv_text(table_rows(report)), f"{name}.csv", CSV)
    return render(request, "translation/findings/findings.html", _context(form) | {"report": report})


@researcher_required
def terms(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = TermsForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    report = form.report() if form.links.survey else None
    return render(request, "translation/findings/terms.html", _context(form) | {"report": report})


@researcher_required
def misses(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = MissesForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    page = paginate(request, form.misses()) if form.links.glossary_check else None
    return render(request, "translation/findings/misses.html", _context(form) | {"page": page})


@researcher_required
def link(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, LinkForm, project=project, comparison=comparison_in(project, pk))


@researcher_required
@require_POST
def delete_links(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    remove_links(comparison_in(project, pk).test_set)
    return redirect("translation:findings", project.pk, pk)


@researcher_required
def glossary(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, GlossaryForm, project=project, comparison=comparison_in(project, pk))


@researcher_required
@require_POST
def delete_glossary(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    Glossary.objects.filter(test_set=comparison_in(project, pk).test_set).delete()
    return redirect("translation:terms", project.pk, pk)


@researcher_required
def word(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    output = get_object_or_404(Output.of(project).select_related("test_set__job"), pk=pk)
    form = WordForm.from_query(request.GET, project=project, output=output)
    context = {"output": output, "form": form, "report": form.report()}
    return render(request, "translation/findings/word.html", context)


urlpatterns = [
    path("comparisons/<int:pk>/findings/", findings, name="findings"),
    path("comparisons/<int:pk>/terms/", terms, name="terms"),
    path("comparisons/<int:pk>/links/", link, name="link_outputs"),
    path("comparisons/<int:pk>/links/delete/", delete_links, name="delete_links"),
    path("comparisons/<int:pk>/glossary/", misses, name="glossary"),
    path("comparisons/<int:pk>/glossary/upload/", glossary, name="upload_glossary"),
    path("comparisons/<int:pk>/glossary/delete/", delete_glossary, name="delete_glossary"),
    path("outputs/<int:pk>/word/", word, name="word"),
]
