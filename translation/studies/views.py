from collections.abc import Sequence

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from translation.engine.studies.plan import Build
from translation.studies import pages
from translation.studies.forms import StudyForm
from translation.studies.models import Study
from translation.studies.rendering import report_context
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.views import delete_and_return, form_page


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    studies = Study.of(project).select_related("train", "test").order_by("-id")
    return render(request, "translation/studies/index.html", {"studies": studies})


@researcher_required
def new(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, StudyForm, project=project)


@researcher_required
def detail(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """The study's progress, and then its report."""
    study = get_object_or_404(Study.of(project), pk=pk)
    if not study.ready:
        return render(request, "translation/studies/running.html", {"study": study, **pages.progress(study)})
    if "HX-Request" in request.headers:  # the page of its progress asks
        return HttpResponseClientRefresh()
    report = pages.report_of(study)
    context = {"study": study, "outputs": _outputs(study, report["winners"])}
    return render(
        request, "translation/studies/report.html", context | report_context(report, pages.step_urls(study))
    )


def _outputs(study: Study, winners: Sequence[str]) -> list[int]:
    """The ids of the test outputs to compare: those that people judge, and each system's first seed's."""
    first_seed = study.plan.setup.study.seed
    labels = (step.label for step in study.plan.of(Build, 1.0) if step.settings.seed == first_seed)
    return sorted(study.made[label][-1].pk for label in {*labels, *winners})


@researcher_required
def file(request: MemberRequest, project: Project, pk: int, name: str) -> HttpResponse:
    return pages.report_file(get_object_or_404(Study.of(project), pk=pk), name)


@researcher_required
@require_POST
def stop(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    pages.stop(study := get_object_or_404(Study.of(project), pk=pk))
    return redirect(study)


@researcher_required
@require_POST
def resume(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    pages.resume(study := get_object_or_404(Study.of(project), pk=pk))
    return redirect(study)


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(Study.of(project), pk=pk), "translation:studies")


urlpatterns = [
    path("studies/", index, name="studies"),
    path("studies/new/", new, name="new_study"),
    path("studies/<int:pk>/", detail, name="study"),
    path("studies/<int:pk>/files/<str:name>", file, name="study_file"),
    path("studies/<int:pk>/stop/", stop, name="stop_study"),
    path("studies/<int:pk>/resume/", resume, name="resume_study"),
    path("studies/<int:pk>/delete/", delete, name="delete_study"),
]
