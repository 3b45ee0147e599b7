"""Refusals, as pages and the API give them."""

from typing import Any

from django.db.models import ProtectedError, RestrictedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework import status
from rest_framework.response import Response

from workbench.core.errors import InputError

REFUSALS = (InputError, ProtectedError, RestrictedError)


def refusal_text(error: Exception) -> str:
    """The line that tells a user why one of `REFUSALS` was raised."""
    if isinstance(error, InputError):
        return str(error)
    user = next(iter(error.args[1]))
    return f"This cannot be deleted, because the {user._meta.verbose_name} “{user}” depends on it."


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module reads the setting that names this one

    if isinstance(error, REFUSALS):
        code = status.HTTP_400_BAD_REQUEST if isinstance(error, InputError) else status.HTTP_409_CONFLICT
        return Response({"detail": refusal_text(error)}, code)
    return exception_handler(error, context)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    problem = "The form is out of date, or cookies are off. Go back, reload the page and try again."
    return render(request, "403.html", {"exception": problem}, status=403)
