from itertools import accumulate
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from alignment.engine.discriminative.weights import FEATURES
from alignment.sets import exports
from alignment.tuning.models import TuningRun
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.charts import INK, chart_svg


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


def _curve(run: TuningRun) -> dict[str, Any]:
    scores = [evaluation["score"] for evaluation in run.history]
    rows = enumerate(zip(scores, accumulate(scores, max), strict=True), 1)
    across = {"domain": [1, max(2, run.record["settings"]["evaluations"])], "nice": False}
    x = {"field": "evaluation", "type": "quantitative", "title": "Evaluation", "scale": across}
    y = {"type": "quantitative", "title": run.measure, "scale": {"zero": False}}
    return {
        "width": 500,
        "height": 280,
        "data": {"values": [{"evaluation": n, "score": score, "best": best} for n, (score, best) in rows]},
        "encoding": {"x": {**x, "axis": {"tickMinStep": 1, "format": "d"}}},
        "layer": [
            {
                "mark": {"type": "line", "interpolate": "step-after"},
                "encoding": {"y": {**y, "field": "best"}},
            },
            {"mark": {"type": "circle", "color": INK}, "encoding": {"y": {**y, "field": "score"}}},
        ],
    }


@researcher_required
def weights(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return exports.weights_file(get_object_or_404(TuningRun.of(project), pk=pk))
