"""The pages of systems and their exports."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from translation.systems import translating
from translation.systems.forms import ExportForm, TypedTextForm
from translation.systems.models import Export, ProjectSystem
from workbench.core.errors import InputError
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.views import delete_and_return, form_page


@researcher_required
def system(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(ProjectSystem.of(project).select_related("alignment__corpus", "mert"), pk=pk)
    context = {
        "system": found,
        "settings": found.settings.applicable(),
        "exports": found.exports.select_related("job"),
    }
    return render(request, "translation/system.html", context)


@researcher_required
@require_POST
def translate_text(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = TypedTextForm(request.POST, system=get_object_or_404(ProjectSystem.of(project), pk=pk))
    try:
        return render(request, "translation/typed.html", {"translations": form.submit()})
    except InputError as error:
        return render(request, "workbench/problems.html", {"problems": [error]})


@researcher_required
@require_POST
def delete_system(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return delete_and_return(
        request, get_object_or_404(ProjectSystem.of(project), pk=pk), "translation:index"
    )


@researcher_required
def new_export(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, ExportForm, project=project)


@researcher_required
def export(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return render(
        request, "translation/export.html", {"export": get_object_or_404(Export.of(project), pk=pk)}
    )


@researcher_required
def export_file(request: MemberRequest, project: Project, pk: int) -> HttpResponseBase:
    return translating.export_file(get_object_or_404(Export.of(project), pk=pk))


@researcher_required
@require_POST
def delete_export(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(Export.of(project), pk=pk), "translation:index")
