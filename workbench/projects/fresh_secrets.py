"""Links and tokens that were just made, so that a reload shows them again instead of making others.

The database holds only their hashes. The secrets wait in the server's memory, for the session that made them.
"""

from collections.abc import Iterable
from typing import TypeVar

from django.core.cache import cache
from django.http import HttpRequest

from workbench.projects.models import Credential, JoinLink

S = TypeVar("S", Credential, JoinLink)

KEPT_SECONDS = 3600


def keep(request: HttpRequest, credential: Credential | JoinLink) -> None:
    cache.set(_key(request, credential), credential.secret, KEPT_SECONDS)


def recall(request: HttpRequest, credentials: Iterable[S]) -> list[S]:
    """Those of the credentials whose secrets this session may still see, with their `secret` filled in."""
    by_key = {_key(request, credential): credential for credential in credentials}
    secrets = cache.get_many(by_key)
    for key, secret in secrets.items():
        by_key[key].secret = secret
    return [by_key[key] for key in secrets]


def newest(credentials: Iterable[S]) -> S | None:
    return max(credentials, key=lambda credential: credential.pk, default=None)


def _key(request: HttpRequest, credential: Credential | JoinLink) -> str:
    return f"secret:{request.session.session_key}:{credential.digest}"
