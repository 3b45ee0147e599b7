"""Refusals, as pages and the API give them."""

from typing import Any

from django.db.models import ProtectedError, RestrictedError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from rest_framework import status
from rest_framework.response import Response

from workbench.core.errors import InputError
from workbench.storage.full_disk import is_full_disk

REFUSALS = (InputError, ProtectedError, RestrictedError)
FULL_DISK = "The server's disk is full, so this was not saved. Try again when there is room."


def refusal_text(error: Exception) -> str:
    """The line that tells a user why one of `REFUSALS` was raised."""
    if isinstance(error, InputError):
        return str(error)
    row = next(iter(error.args[1]))
    user = getattr(row, "part_of", row)  # for a row that people never see on its own
    return f"This cannot be deleted, because the {user._meta.verbose_name} “{user}” depends on it."


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module reads the setting that names this one

    if isinstance(error, REFUSALS):
        code = status.HTTP_400_BAD_REQUEST if isinstance(error, InputError) else status.HTTP_409_CONFLICT
        return Response({"detail": refusal_text(error)}, code)
    return exception_handler(error, context)


class FullDiskMiddleware(MiddlewareMixin):
    """Names a full disk. It is no refusal: the work page must keep its change and send it again."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_full_disk(error):
            return None
        if request.path.startswith("/api/") or "HX-Request" in request.headers:
            return JsonResponse({"detail": FULL_DISK}, status=status.HTTP_507_INSUFFICIENT_STORAGE)
        return render(
            request, "400.html", {"problem": FULL_DISK}, status=status.HTTP_507_INSUFFICIENT_STORAGE
        )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    problem = "The form is out of date, or cookies are off. Go back, reload the page and try again."
    if "HX-Request" in request.headers:
        return JsonResponse({"detail": "This page is out of date. Reload it."}, status=403)
    return render(request, "403.html", {"exception": problem}, status=403)
