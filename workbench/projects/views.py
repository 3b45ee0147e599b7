from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from workbench.projects import invitations
from workbench.projects.access import MemberRequest, PersonRequest, member_required, researcher_required
from workbench.projects.forms import InvitationForm, NewProjectForm, RenameForm, RolesForm
from workbench.projects.models import Project
from workbench.web.views import form_page


@login_required
def home(request: PersonRequest) -> HttpResponse:
    memberships = (
        request.user.memberships.filter(revoked=False).select_related("project").order_by("-project")
    )
    if len(memberships) == 1 and not request.user.is_owner:
        return redirect(memberships[0].project)
    return render(request, "projects/home.html", {"memberships": memberships})


@login_required
def new_project(request: PersonRequest) -> HttpResponse:
    return form_page(request, NewProjectForm, person=request.user)


@member_required
def overview(request: MemberRequest, project: Project) -> HttpResponse:
    if not request.membership.is_researcher:
        return redirect("annotation:work", project.pk)
    return render(request, "projects/overview.html")


@researcher_required
def settings(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, RenameForm, "projects/settings.html", project=project)


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project) -> HttpResponse:
    project.delete_as(request.user)
    messages.success(request, f"Deleted “{project}”.")
    return redirect("projects:home")


@never_cache
@researcher_required
def people(request: MemberRequest, project: Project) -> HttpResponse:
    if request.method != "POST":
        return _people_page(request)
    form = InvitationForm(request.POST, project=project, issuer=request.user)
    if not form.is_valid():
        return _people_page(request, form=form)
    return _people_page(request, invitation=form.save()[1])


def _people_page(request: MemberRequest, **context: Any) -> HttpResponse:
    context.setdefault("form", InvitationForm(project=request.project, issuer=request.user))
    context |= {"members": request.project.memberships.select_related("person")}
    return render(request, "projects/people.html", {**context, "local": invitations.links_are_local()})


@never_cache
@researcher_required
@require_POST
def reissue(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=pk)
    return _people_page(request, invitation=invitations.issue_link(member, request.user))


@researcher_required
@require_POST
def revoke(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=pk)
    invitations.revoke(member, request.user)
    messages.success(request, f"{member} no longer has access. Their work is kept.")
    return redirect(member)


@researcher_required
def roles(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=pk)
    return form_page(request, RolesForm, project=project, member=member, issuer=request.user)
