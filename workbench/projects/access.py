"""Who may see what. Every page and API route of a project passes through `membership_in`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from workbench.projects.models import Membership, Person, Project, Role
from workbench.web.errors import REFUSALS, refusal_text

View = Callable[..., HttpResponseBase]


class PersonRequest(HttpRequest):
    user: Person


class MemberRequest(PersonRequest):
    membership: Membership
    project: Project


def membership_in(project_id: int, person: Any, roles: tuple[str, ...]) -> Membership:
    """The person's membership, with one of these roles. To others, the project does not exist."""
    members = Membership.objects.filter(revoked=False).select_related("project", "person")
    membership = get_object_or_404(members, project__pk=project_id, person=person)
    if not set(roles) & set(membership.roles):
        raise PermissionDenied(f"This needs the role of {' or '.join(roles)}.")
    return membership


def role_required(*roles: str) -> Callable[[View], View]:
    """Guard a page `view(request, project, ...)`. A refusal that it raises is shown as a message."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: MemberRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _ask_to_sign_in(request)
            request.membership = membership_in(project_id, request.user, roles)
            request.project = request.membership.project
            try:
                return view(request, request.project, **kwargs)
            except REFUSALS as error:
                return _refuse(request, refusal_text(error))

        return guarded

    return guard


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    """A part of a page, such as a preview, is told so instead of being given the whole sign-in page."""
    if "HX-Request" in request.headers:
        detail = "Your sign-in has ended. Open your link again, then reload this page."
        return JsonResponse({"detail": detail}, status=401)
    return redirect_to_login(request.get_full_path())


def _refuse(request: MemberRequest, problem: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "workbench/problems.html", {"problems": [problem]})
    back = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(back, {request.get_host()}):
        messages.error(request, problem)
        return redirect(back)
    return render(request, "400.html", {"problem": problem}, status=400)


researcher_required = role_required(Role.RESEARCHER)
member_required = role_required(*Role.values)
