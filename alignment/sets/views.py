"""Making, downloading and deleting alignment sets. The page of a set is the browser's."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from alignment.sets.exports import alignment_file
from alignment.sets.models import AlignmentSet
from workbench.jobs.models import Result
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project
from workbench.web.views import delete_and_return, form_page


@researcher_required
def create(request: MemberRequest, project: Project, form: type[ProjectForm]) -> HttpResponse:
    return form_page(request, form, project=project)


@researcher_required
def file(request: MemberRequest, project: Project, pk: int, kind: str) -> HttpResponse:
    return alignment_file(get_object_or_404(AlignmentSet.of(project), pk=pk), kind, request.GET)


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project, model: type[Result], pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(model.of(project), pk=pk), "alignment:index")
