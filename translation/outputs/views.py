from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from translation.analysis.browser import BrowseForm
from translation.engine.metrics.settings import ERROR_RATES, LABELS
from translation.outputs import presenting, scores
from translation.outputs.comparison import Comparison
from translation.outputs.forms import TranslateForm, UploadOutputForm, ViewForm
from translation.outputs.models import Output
from translation.systems.models import System
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.forms import switched_on
from workbench.web.pagination import paginate
from workbench.web.views import delete_and_return, form_page

SENTENCES_PER_PAGE = 20
SUMMARY_ROWS = 6
METRICS = {"metrics": LABELS, "error_rates": ERROR_RATES}


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    tables = [
        (found, presenting.score_rows(found, found.outputs)) for found in presenting.comparisons(project)
    ]
    systems = System.of(project).select_related("alignment", "mert")
    return render(request, "translation/index.html", {"systems": systems, "tables": tables, **METRICS})


@researcher_required
def summary(request: MemberRequest, project: Project) -> HttpResponse:
    context = {"rows": _output_rows(project)[:SUMMARY_ROWS], "systems": System.of(project)[:SUMMARY_ROWS]}
    return render(request, "translation/summary.html", context)


def _output_rows(project: Project, system: System | None = None) -> list[dict[str, Any]]:
    """The project's outputs or one system's, newest first, each scored in its own test set's form."""
    rows = []
    for found in presenting.comparisons(project):
        rows += presenting.score_rows(found, (own for own in found.outputs if system in (None, own.system)))
    return sorted(rows, key=lambda row: -row["output"].pk)


@researcher_required
def translate(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, TranslateForm, project=project)


@researcher_required
def upload(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, UploadOutputForm, project=project)


@researcher_required
def output(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(Output.of(project).select_related("system", "test_set__job"), pk=pk)
    others, view = Comparison(found.test_set), ViewForm.from_query(request.GET)
    context: dict[str, Any] = {"output": found, "comparison": others, "view": view, **METRICS}
    if found.ready:
        context["scores"] = scores.figures(others, found)
        context["page"] = paginate(request, view.sentences(others, [found]), SENTENCES_PER_PAGE)
    return render(request, "translation/output.html", context)


@researcher_required
def output_file(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(Output.of(project), pk=pk)
    return presenting.output_file(found, switched_on(request.GET, "as_scored"))


@researcher_required
@require_POST
def delete_output(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(Output.of(project), pk=pk)
    response = delete_and_return(request, found, "translation:index")
    scores.request_scores(found.test_set)
    return response


@researcher_required
def comparison(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    test_set = get_object_or_404(ParallelCorpus.of(project), pk=pk, purpose=Purpose.EVALUATION)
    if request.method == "POST":
        scores.request_scores(test_set)
        return redirect("translation:comparison", project.pk, pk)
    found = Comparison(test_set)
    form = BrowseForm.from_query(request.GET, project=project)
    baseline = form.baseline_in(found)
    if "csv" in request.GET:
        return presenting.scores_file(found, baseline)
    context = {
        "comparison": found,
        "baseline": baseline,
        "narrowing": form.narrowing,
        "rows": presenting.score_rows(found, form.among(found.outputs), baseline),
        "scores": scores.figures(found, baseline) if baseline else {},
        "unscored": scores.unscored(found),
        "rescoring": scores.rescoring(test_set),
    }
    return render(request, "translation/comparison.html", context | METRICS)
