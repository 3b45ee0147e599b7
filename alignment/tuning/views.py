"""A tuning run's page."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from alignment.engine.discriminative.weights import FEATURES
from alignment.engine.table import method_named
from alignment.engine.tuning.result import TuningResult
from alignment.tuning import exports, starting
from alignment.tuning.models import TuningRun
from workbench.core.charts.chart import INK, Axis, Chart, Plot, Point, Series
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project
from workbench.web.charts import chart_svg
from workbench.web.pagination import paginate

EVALUATIONS_PER_PAGE = 100
STATISTICS = {
    "links_per_pair": "Links per pair",
    "link_length": "Link length",
    "crossings": "Crossings",
    "distortion": "Distortion",
    "unlinked_source": "Unlinked source, %",
    "unlinked_target": "Unlinked target, %",
}


class CompareForm(ProjectForm):
    """Other runs to draw on the same chart."""

    compare = forms.ModelMultipleChoiceField(
        TuningRun.objects.order_by("id"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, run: TuningRun, **kwargs: Any) -> None:
        super().__init__(*args, project=run.project, **kwargs)
        field: Any = self.fields["compare"]
        field.queryset = field.queryset.exclude(pk=run.pk).defer(*TuningRun.bulky_fields)

    def others(self) -> list[TuningRun]:
        """A run that has been deleted since it was ticked spoils the choice, and none is drawn."""
        return list(self.cleaned_data["compare"].defer(None)) if self.is_valid() else []


@researcher_required
def detail(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(TuningRun.of(project), pk=pk)
    form = CompareForm(request.GET, run=run)
    context: dict[str, Any] = {"run": run, "form": form}
    if result := run.result:
        runs = [run, *(other for other in form.others() if other.history)]
        context |= {
            "result": result,
            "runs": runs,
            "curve": chart_svg(_curves(runs)),
            "weights": _weight_rows(run, result),
            "statistics": STATISTICS,
            "page": paginate(request, list(enumerate(run.history, 1)), EVALUATIONS_PER_PAGE),
        }
    return render(request, "alignment/run.html", context)


def _weight_rows(run: TuningRun, result: TuningResult) -> list[tuple[str, str, float, float]]:
    """Each weight's name and meaning, and its untuned and its chosen value."""
    if run.settings.is_discriminative:
        meanings = {name: feature.label for name, feature in FEATURES.items()}
    else:
        options = method_named(result.method).options
        meanings = {name: spec.help.split(". ")[0] for name, spec in options.items()}  # the rest is for forms
    untuned, chosen = run.history[0]["weights"], result.weights
    return [(name, text, untuned[name], chosen[name]) for name, text in meanings.items() if name in chosen]


def _curves(runs: Sequence[TuningRun]) -> Chart:
    """A panel for each measure on each set, since only scores of the same kind can share an axis."""
    panels: dict[tuple[str, int | None], list[Series]] = {}
    for run in runs:
        scores = [evaluation["score"] for evaluation in run.history]
        name, scored_on = run.name if len(runs) > 1 else "", run.dev_id or run.gold_id
        best = Series(name, [Point(*place) for place in enumerate(accumulate(scores, max), 1)], "steps")
        each = Series(name, [Point(*place) for place in enumerate(scores, 1)], "dots", "" if name else INK)
        panels.setdefault(("BLEU" if run.dev_id else "F", scored_on), []).extend([best, each])
    lengths = [len(run.history) if run.ready else run.settings.evaluations for run in runs]
    across = Axis("Evaluation", whole=True, includes=(1, max(2, *lengths)))
    plots = [Plot(across, Axis(measure), series, width=500) for (measure, _), series in panels.items()]
    return Chart(plots, columns=1)


@researcher_required
def weights(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return exports.weights_file(get_object_or_404(TuningRun.of(project), pk=pk))


@researcher_required
@require_POST
def stop(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    starting.stop_and_use(run := get_object_or_404(TuningRun.of(project), pk=pk))
    return redirect(run)
