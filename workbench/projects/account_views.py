"""Signing in and out, and a person's own account."""

from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_required
from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from workbench.projects import fresh_secrets
from workbench.projects.access import PersonRequest
from workbench.projects.forms import NameForm, TokenForm
from workbench.projects.models import Credential

FAILURES_PER_MINUTE = 30


@never_cache
def signin(request: HttpRequest) -> HttpResponse:
    """A link works until it expires or is replaced, so a mail scanner that opens it uses nothing up."""
    if request.method != "POST":
        return render(request, "projects/signin.html")
    failures = f"failed-sign-ins:{request.META.get('REMOTE_ADDR')}"
    if cache.get(failures, 0) >= FAILURES_PER_MINUTE:
        return render(request, "projects/signin.html", {"throttled": True}, status=429)
    secret = request.POST.get("link", "").rpartition("#")[2].strip()
    person = Credential.holder(secret, Credential.Kind.LINK)
    if person is None:
        cache.set(failures, cache.get(failures, 0) + 1, timeout=60)
        return render(request, "projects/signin.html", {"refused": True}, status=403)
    if request.user.is_authenticated and request.user != person and "switch" not in request.POST:
        return render(request, "projects/signin.html", {"other": person, "secret": secret})
    login(request, person)
    wanted = request.GET.get("next", "")
    safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if safe else "projects:home")


@require_POST
def signout(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("projects:signin")


@never_cache
@login_required
def account(request: PersonRequest) -> HttpResponse:
    if request.method == "POST":
        form_class = TokenForm if "token" in request.POST else NameForm
        form = form_class(request.POST, person=request.user)
        if not form.is_valid():
            messages.error(request, " ".join(form.problems()))
        elif isinstance(saved := form.save(), Credential):
            fresh_secrets.keep(request, saved)
        return redirect("projects:account")
    tokens = list(request.user.credentials.filter(kind=Credential.Kind.TOKEN))
    new_token = fresh_secrets.newest(fresh_secrets.recall(request, tokens))
    return render(request, "projects/account.html", {"tokens": tokens, "new_token": new_token})


@login_required
@require_POST
def revoke_token(request: PersonRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.credentials, pk=pk, kind=Credential.Kind.TOKEN).delete()
    return redirect("projects:account")


def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")
