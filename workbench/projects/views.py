from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from workbench.projects import fresh_secrets, invitations
from workbench.projects.access import MemberRequest, PersonRequest, member_required, researcher_required
from workbench.projects.forms import InvitationForm, NewProjectForm, RenameForm, RolesForm
from workbench.projects.models import Credential, Project
from workbench.storage import disk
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
    kinds_made = sum(model.objects.filter(project=project).exists() for model in disk.result_models())
    return render(request, "projects/overview.html", {"new": kinds_made <= 1})  # at most its text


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
    posted = request.POST if request.method == "POST" else None
    form = InvitationForm(posted, project=project, issuer=request.user)
    if form.is_valid():
        return _show_link(request, form.save()[1])
    members = list(project.memberships.select_related("person").prefetch_related("person__credentials"))
    links = (link for member in members if not member.revoked for link in member.person.credentials.all())
    fresh = fresh_secrets.recall(request, (link for link in links if link.kind == Credential.Kind.LINK))
    asked = [link for link in fresh if str(link.pk) == request.GET.get("link")]
    context = {
        "form": form,
        "members": members,
        "invitation": fresh_secrets.newest(asked if "link" in request.GET else fresh),
        "fresh_links": {link.person_id: link for link in fresh},
        "open_to": {
            member.pk: [other for other in members if member.person_id in other.person.impersonators()]
            for member in members
            if member.is_researcher
        },
        "local": invitations.links_are_local(),
    }
    return render(request, "projects/people.html", context)


def _show_link(request: MemberRequest, link: Credential) -> HttpResponse:
    fresh_secrets.keep(request, link)
    return redirect(reverse("projects:people", args=[request.project.pk], query={"link": link.pk}))


@researcher_required
@require_POST
def reissue(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=pk)
    return _show_link(request, invitations.issue_link(member, request.user))


@researcher_required
@require_POST
def revoke(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=pk)
    locked_out = ", ".join(map(str, invitations.revoke(member, request.user)))
    messages.success(request, f"{member} no longer has access. Their work is kept.")
    if locked_out:
        messages.warning(request, f"{member} may have seen the links of {locked_out}. Give each a new link.")
    return redirect(member)


@researcher_required
def roles(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    member = get_object_or_404(project.memberships, pk=pk)
    return form_page(request, RolesForm, project=project, member=member, issuer=request.user)
