from itertools import accumulate
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from alignment.engine.discriminative.weights import FEATURES
from alignment.tuning import exports
from alignment.tuning.models import TuningRun
from workbench.core.charts.chart import INK, Axis, Chart, Plot, Point, Series
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.charts import chart_svg


@researcher_required
def detail(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(TuningRun.of(project), pk=pk)
    context: dict[str, Any] = {"run": run}
    if run.weights:
        first, best = run.history[0]["weights"], run.weights["weights"]
        context["weights"] = [
            (name, FEATURES[name].label, first[name], best[name]) for name in FEATURES if name in best
        ]
        context["curve"] = chart_svg(_curve(run))
    return render(request, "alignment/run.html", context)


def _curve(run: TuningRun) -> Chart:
    scores = [evaluation["score"] for evaluation in run.history]
    best = Series("", [Point(*place) for place in enumerate(accumulate(scores, max), 1)], "steps")
    each = Series("", [Point(*place) for place in enumerate(scores, 1)], "dots", INK)
    across = Axis("Evaluation", whole=True, includes=(1, max(2, run.record["settings"]["evaluations"])))
    return Chart([Plot(across, Axis(run.measure), [best, each], width=500)])


@researcher_required
def weights(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return exports.weights_file(get_object_or_404(TuningRun.of(project), pk=pk))
