from itertools import permutations
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from translation.engine.metrics.significance import MIN_SENTENCES
from translation.outputs import downloads, scheduling, scores, tables
from translation.outputs.choosing import ScoresForm, ViewForm, comparison_in
from translation.outputs.comparison import Comparison
from translation.outputs.forms import RenameOutputForm, TranslateForm, UploadOutputForm
from translation.outputs.lines import Lines
from translation.outputs.models import Output
from translation.outputs.ranking import RankingForm
from translation.outputs.segment_scores import SegmentScoresForm, remove_scores
from translation.systems.models import ProjectSystem
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.forms import switched_on
from workbench.web.pagination import paginate
from workbench.web.views import delete_and_return, form_page

SENTENCES_PER_PAGE = 20
SUMMARY_ROWS = 6


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    context = {
        "systems": ProjectSystem.of(project).select_related("alignment", "mert"),
        "tables": [tables.score_table(found, found.outputs) for found in tables.comparisons(project)],
    }
    return render(request, "translation/index.html", context)


@researcher_required
def summary(request: MemberRequest, project: Project) -> HttpResponse:
    context = {
        "rows": tables.output_rows(project)[:SUMMARY_ROWS],
        "systems": ProjectSystem.of(project)[:SUMMARY_ROWS],
    }
    return render(request, "translation/summary.html", context)


@researcher_required
def translate(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, TranslateForm, project=project)


@researcher_required
def upload(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, UploadOutputForm, project=project)


def _output_and_view(request: MemberRequest, project: Project, pk: int) -> tuple[Output, ViewForm]:
    found = get_object_or_404(Output.of(project).select_related("system", "test_set__job"), pk=pk)
    return found, ViewForm.from_query(request.GET, project=project, comparison=Comparison(found.test_set))


def _scoring_context(view: ViewForm) -> dict[str, Any]:
    """What the pages say about how their scores are made."""
    comparison = view.comparison
    return {
        "view": view,
        "comparison": comparison,
        "columns": view.columns,
        "too_small": comparison.test_set.pairs < MIN_SENTENCES,
        "reference_numbers": range(1, comparison.test_set.references + 1),
        "scoring": scheduling.active_job(comparison),
    }


@researcher_required
def output(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found, view = _output_and_view(request, project, pk)
    context = {"output": found, **_scoring_context(view)}
    if found.ready:
        context["scores"] = scores.figures(view.comparison, found)
        context["page"] = paginate(request, Lines(view, [found], shorten=True).rows(), SENTENCES_PER_PAGE)
    return render(request, "translation/output.html", context)


@researcher_required
def output_file(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found, view = _output_and_view(request, project, pk)
    return downloads.output_file(view, found, switched_on(request.GET, "as_scored"))


@researcher_required
def reference_file(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found = comparison_in(project, pk)
    return downloads.ReferenceForm.from_query(request.GET, project=project, comparison=found).file()


@researcher_required
def rename(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(
        request, RenameOutputForm, project=project, output=get_object_or_404(Output.of(project), pk=pk)
    )


@researcher_required
@require_POST
def delete_output(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(Output.of(project), pk=pk), "translation:index")


@researcher_required
def comparison(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = ScoresForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    found, baseline = form.comparison, form.baseline_output
    if request.method == "POST":
        scheduling.request_scores(found)
        return redirect(request.get_full_path())
    if "csv" in request.GET:
        return downloads.scores_file(form)
    context = {
        "baseline": baseline,
        "table": tables.score_table(found, form.among(found.outputs), baseline),
        "scores": scores.figures(found, baseline) if baseline else {},
        "lacking": scheduling.lacking(found),
        "in_lower_case": []
        if found.scored_form.lowercase
        else [own for own in form.compared if own.lowercase],
    }
    return render(request, "translation/comparison.html", context | _scoring_context(form))


@researcher_required
def ranking(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = RankingForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    if form.cleaned_data["file"]:
        return form.download()
    context = {
        "ranking": form.column and form.tables,
        "addresses": {system: form.lines_address(system, system) for system in form.ranked},
        "meeting_addresses": {
            (system, other): form.lines_address(system, other)
            for system, other in permutations(form.ranked, 2)
        },
    }
    return render(request, "translation/ranking/page.html", context | _scoring_context(form))


@researcher_required
def segment_scores(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found = comparison_in(project, pk)
    return form_page(
        request, SegmentScoresForm, "translation/segment_scores.html", project=project, comparison=found
    )


@researcher_required
@require_POST
def delete_segment_scores(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    remove_scores(comparison_in(project, pk), request.POST.get("metric", ""))
    return redirect("translation:segment_scores", project.pk, pk)
