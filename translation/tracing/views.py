from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from alignment.browser.drawing import draw
from translation.engine.metrics.table import metric_labels
from translation.outputs import scheduling
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from translation.systems.models import ProjectSystem
from translation.tracing import rebuilding
from translation.tracing.forms import PAIRS, TraceForm
from translation.tracing.trace import MAX_PAIRS, SENT_PAIRS, Trace, warm_up
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate

PAIRS_PER_PAGE = 10


def output_in(project: Project, pk: int) -> Output:
    related = (
        "project",
        "test_set__job",
        "system__job",
        "system__alignment__job",
        "system__alignment__corpus",
    )
    return get_object_or_404(Output.of(project).select_related(*related), pk=pk)


@researcher_required
def trace(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    output = output_in(project, pk)
    form = TraceForm.from_query(request.GET, project=project, output=output)
    found = form.trace()
    page = paginate(request, found.origins, PAIRS_PER_PAGE)
    directions = project.source_direction, project.target_direction
    report = found.report()
    shared = _shared_features(report)
    context = {
        "output": output,
        "form": form,
        "trace": found,
        "report": report,
        "shared": shared,
        "telling": {name: weight for name, weight in report["weights"].items() if name not in shared},
        "sides": _sides(found, project),
        "pairs_label": PAIRS[found.pairs_of],
        "page": page,
        "more_pairs": len(found.origins) == MAX_PAIRS,
        "sent_pairs": SENT_PAIRS,
        "figures": [
            (pair, draw(pair, "lines", directions, " ".join(found.unit.source)))
            for pair in map(found.pair, page)
        ],
    }
    return render(request, "translation/tracing/trace.html", context)


def _shared_features(report: dict[str, Any]) -> dict[str, float]:
    """Those in which no rival differs, which would crowd the others off the page."""
    values = {name: {own["features"][name] for own in report["options"]} for name in report["weights"]}
    return {name: own.pop() for name, own in values.items() if len(own) == 1 < len(report["options"])}


def _sides(found: Trace, project: Project) -> dict[str, dict[str, Any]]:
    """The line's three sentences, with the traced words marked and each word leading to its own trace."""
    return {
        side: {
            "tokens": tokens,
            "direction": project.source_direction if side == "source" else project.target_direction,
            "marked": found.marked[side],
            "link": f"?line={found.row + 1}&side={side}&word=",
        }
        for side, tokens in found.sides.items()
    }


@researcher_required
def prepare(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """Pages with words to trace ask for this in the background, so that the first click is quick too."""
    warm_up(get_object_or_404(ProjectSystem.of(project), pk=pk))
    return HttpResponse(status=204)


@researcher_required
def effect(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    output = output_in(project, pk)
    comparison = scheduling.catch_up(Comparison(output.test_set))
    context = {"output": output, "effect": rebuilding.effect(output), "metrics": metric_labels()}
    context["rescoring"] = scheduling.active_job(comparison)
    return render(request, "translation/tracing/effect.html", context)
