"""The pages of alignment sets and gold sets. URLs say which `model` they mean."""

from functools import partial
from typing import Any, cast

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from alignment.browser.drawing import sample
from alignment.browser.query import Linked, PairsQuery
from alignment.gold.exports import FILES
from alignment.sets.evaluation import gold_scores
from alignment.sets.models import AlignmentSet
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate

PAIRS_PER_PAGE = 10


@researcher_required
def detail(request: MemberRequest, project: Project, model: type[Linked], pk: int) -> HttpResponse:
    linked = _found(project, model, pk)
    context: dict[str, Any] = {"linked": linked, "files": FILES}
    if linked.ready:
        context |= _browser(request, linked)
    if isinstance(linked, AlignmentSet):
        return render(
            request, "alignment/set.html", {**context, "scores": linked.ready and gold_scores(linked)}
        )
    return render(request, "alignment/gold.html", context)


def _browser(request: MemberRequest, linked: Linked) -> dict[str, Any]:
    form = PairsQuery.asked(request.GET, linked)
    page = paginate(request, form.pairs(), PAIRS_PER_PAGE)
    draw = partial(form.figure, marked=form.cleaned_data["word"])
    return {
        "form": form,
        "page": page,
        "figures": [
            (pair, draw(pair), pair.get("overlay") and draw(pair | pair["overlay"])) for pair in page
        ],
        "legend": [
            (sample(kind, form.cleaned_data["view"]), text) for kind, text in form.shown.legend.items()
        ],
        "concordance": form.concordance and form.concordance.summary(),
    }


@researcher_required
def figure(request: MemberRequest, project: Project, model: type[Linked], pk: int, line: int) -> HttpResponse:
    return PairsQuery.asked(request.GET, _found(project, model, pk)).figure_file(line)


def _found(project: Project, model: type[Linked], pk: int) -> Linked:
    return cast(Linked, get_object_or_404(model.of(project), pk=pk))
