"""Join links, which make an account for each visitor.

A visitor is a browser: the join page gives it a random cookie. The secret of the visitor's personal link is
derived from that cookie, so a second press of the button, or a later visit, finds the same account.
"""

import secrets
from datetime import timedelta
from itertools import count
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse

from workbench.core.errors import InputError
from workbench.projects.models import Credential, JoinLink, Membership, Person, Project, digest_of

COOKIE = "workbench_visitor"
COOKIE_LIFETIME = timedelta(days=365)


def mark_visitor(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Give a browser its cookie, or renew the one that it has."""
    response.set_cookie(
        COOKIE,
        request.COOKIES.get(COOKIE) or secrets.token_hex(24),
        max_age=COOKIE_LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def visitor_secret(request: HttpRequest, scope: UUID) -> str:
    """The secret of this browser's personal link to `scope`, or "" if it keeps no cookies."""
    cookie = request.COOKIES.get(COOKIE)
    return digest_of(f"{scope.hex} {cookie}")[:48] if cookie else ""


def personal_link(request: HttpRequest, member: Membership) -> str:
    """The link that opens a joined account on another device. Only the browser that joined knows it."""
    secret = visitor_secret(request, member.confined_to) if member.confined_to else ""
    if credential := secret and member.person.credentials.filter(digest=digest_of(secret)).first():
        credential.secret = secret
        return credential.link
    return ""


def returning(link: JoinLink, secret: str, signed_in: int | None) -> Membership | None:
    """The account that a visitor has already, by any link to the same work, even one that has ended."""
    joined = link.project.memberships.filter(confined_to=link.scope).select_related("person")
    if member := joined.filter(person=signed_in, revoked=False).first():
        return member
    member = joined.filter(visitor=digest_of(secret)).first()
    if member and (member.revoked or Credential.holder(secret, Credential.Kind.LINK) != member.person):
        raise InputError(
            "You have joined before, and that access has ended or was replaced by a personal link. "
            "Ask the people who run this work. What you finished is kept."
        )
    return member


@transaction.atomic
def take_place(link: JoinLink, secret: str) -> Membership:
    """Make a new visitor's account. One conditional update takes the place, so no crowd passes the cap."""
    if not JoinLink.objects.usable().filter(pk=link.pk).update(joined=F("joined") + 1):
        link.refresh_from_db()
        raise InputError(f"This link is {link.state}, and admits nobody new.")
    person = Person(name=_free_name(link.project, link.role))
    person.set_unusable_password()
    person.save()
    digest = digest_of(secret)
    person.credentials.create(kind=Credential.Kind.LINK, digest=digest)
    return link.project.memberships.create(
        person=person, roles=[link.role], confined_to=link.scope, visitor=digest
    )


def _free_name(project: Project, role: str) -> str:
    taken = {name.casefold() for name in project.memberships.values_list("person__name", flat=True)}
    names = (f"Hired {role} {number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def close_scope(project: Project, scope: UUID) -> None:
    """End the links to work that is being deleted, and the accounts that they made."""
    project.join_links.filter(scope=scope).delete()
    joined = project.memberships.filter(confined_to=scope)
    for member in joined.select_related("person"):
        member.person.lock_out()
    joined.update(revoked=True)
