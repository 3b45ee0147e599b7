from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.studies.judging import SIZES, Judging
from translation.studies.models import Study
from translation.studies.pages import report_file
from translation.studies.rendering import section_context
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project


def _judging(project: Project, pk: int) -> Judging:
    return Judging(get_object_or_404(Study.of(project), pk=pk))


@researcher_required
def fragment(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """The part of a study's page that people fill in."""
    judging = _judging(project, pk)
    context = {
        "study": judging.study,
        "outputs": judging.outputs,
        "campaigns": [judging.campaign(kind) for kind in SIZES],
        "section": section_context(judging.section(), judging.urls),
    }
    return render(request, "annotation/study.html", context)


@researcher_required
@require_POST
def open_campaigns(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    judging = _judging(project, pk)
    judging.open_campaigns()
    return redirect(f"{judging.study.get_absolute_url()}#judging")


@researcher_required
def file(request: MemberRequest, project: Project, pk: int, name: str) -> HttpResponse:
    judging = _judging(project, pk)
    return report_file(judging.study, name, judging.whole_report())


urlpatterns = [
    path("judged-studies/<int:pk>/", fragment, name="study"),
    path("judged-studies/<int:pk>/campaigns/", open_campaigns, name="study-campaigns"),
    path("judged-studies/<int:pk>/files/<str:name>", file, name="study-file"),
]
