"""Uploading, downloading and deleting gold sets. The page of a set is the browser's."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from alignment.gold.exports import gold_file
from alignment.gold.forms import GoldForm
from alignment.gold.models import GoldSet
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import delete_and_return, form_page


@researcher_required
def upload(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, GoldForm, project=project)


@researcher_required
def file(request: MemberRequest, project: Project, pk: int, kind: str) -> HttpResponse:
    return gold_file(get_object_or_404(GoldSet.of(project), pk=pk), kind)


@researcher_required
def changes(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    gold_set = get_object_or_404(GoldSet.of(project), pk=pk)
    context = {"gold_set": gold_set, "page": paginate(request, gold_set.changes())}
    return render(request, "alignment/gold_changes.html", context)


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(GoldSet.of(project), pk=pk), "alignment:index")
