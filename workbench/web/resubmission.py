"""A form that is sent twice, by a double click or a reload, is acted on once.

Django masks the CSRF token anew for each page. So two requests with the same token, address and fields are
one submission, and the second waits for the first and gets its answer.
"""

import hashlib
import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

REMEMBERED_SECONDS = 3600


class ResubmissionMiddleware:
    """Remembers each session's latest action only, so that doing, undoing and doing again all count."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.locks: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()
        self.locks_lock = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not _is_form_of_a_page(request):
            return self.get_response(request)
        key, fingerprint = f"submission:{request.session.session_key}", _fingerprint(request)
        with self.locks_lock:
            lock = self.locks.setdefault(fingerprint, threading.Lock())
        with lock:
            latest, response = cache.get(key, (None, None))
            if latest != fingerprint:
                response = self.get_response(request)
                if response.status_code == 302 or "HX-Redirect" in response:  # it was acted on
                    cache.set(key, (fingerprint, response), REMEMBERED_SECONDS)
            return response


def _is_form_of_a_page(request: HttpRequest) -> bool:
    if request.method != "POST" or request.path.startswith("/api/") or "preview" in request.GET:
        return False
    return request.user.is_authenticated and "csrfmiddlewaretoken" in request.POST


def _fingerprint(request: HttpRequest) -> bytes:
    digest = hashlib.sha256(repr((request.get_full_path(), list(request.POST.lists()))).encode())
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest.update(repr((field, upload.name, upload.size)).encode())
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
    return digest.digest()
