"""The pages of alignment sets and gold sets. URLs say which `model` they mean."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from alignment.browser.drawing import sample
from alignment.browser.query import BrowseForm, Linked
from alignment.sets import exports
from alignment.sets.evaluation import gold_scores
from alignment.sets.models import AlignmentSet
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import delete_and_return, form_page

PAIRS_PER_PAGE = 10


@researcher_required
def create(request: MemberRequest, project: Project, form: type[ProjectForm]) -> HttpResponse:
    return form_page(request, form, project=project)


@researcher_required
def detail(request: MemberRequest, project: Project, model: Any, pk: int) -> HttpResponse:
    linked: Linked = get_object_or_404(model.of(project), pk=pk)
    context: dict[str, Any] = {"linked": linked, "files": exports.FILES}
    if linked.ready:
        context |= _browser(request, linked)
    if isinstance(linked, AlignmentSet):
        return render(
            request, "alignment/set.html", {**context, "scores": linked.ready and gold_scores(linked)}
        )
    return render(request, "alignment/gold.html", context)


def _browser(request: MemberRequest, linked: Linked) -> dict[str, Any]:
    form = BrowseForm.asked(request.GET, linked)
    page = paginate(request, form.pairs(), PAIRS_PER_PAGE)
    return {
        "form": form,
        "page": page,
        "figures": [(pair, form.figure(pair, form.cleaned_data["word"])) for pair in page],
        "legend": [
            (sample(kind, form.cleaned_data["view"]), text) for kind, text in form.comparison.legend.items()
        ],
        "concordance": form.concordance and form.concordance.summary(),
    }


@researcher_required
def figure(request: MemberRequest, project: Project, model: Any, pk: int, line: int) -> HttpResponse:
    return BrowseForm.asked(request.GET, get_object_or_404(model.of(project), pk=pk)).figure_file(line)


@researcher_required
def file(request: MemberRequest, project: Project, model: Any, pk: int, kind: str) -> HttpResponse:
    return exports.linked_file(get_object_or_404(model.of(project), pk=pk), kind)


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project, model: Any, pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(model.of(project), pk=pk), "alignment:index")
