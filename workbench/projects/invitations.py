"""Invitations.

Whoever issues a link can sign in with it. So a link may be issued only by a researcher of every project that
its account belongs to, and issuing one ends the account's earlier links, tokens and sessions. When a
researcher stops being one, the links that they may have seen end with their access.
"""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from workbench.core.errors import InputError
from workbench.projects.models import Credential, Membership, Person, Role
from workbench.web.command_line import signin_command


def accounts_managed_by(issuer: Person) -> QuerySet[Person]:
    """The other people whose every project the issuer leads."""
    led = [member.project_id for member in issuer.memberships.filter(revoked=False) if member.is_researcher]
    elsewhere = Membership.objects.exclude(project__in=led).values("person")
    people = Person.objects.filter(is_owner=False, memberships__project__in=led)
    return people.exclude(pk__in=elsewhere).exclude(pk=issuer.pk).distinct().order_by("name")


@transaction.atomic
def issue_link(membership: Membership, issuer: Person) -> Credential:
    """A new link to the same account, which also restores revoked access."""
    require_changeable(membership, issuer)
    if not accounts_managed_by(issuer).filter(pk=membership.person_id).exists():
        raise InputError(
            f"{membership} also belongs to a project that you do not lead. Ask the owner for a link."
        )
    membership.person.lock_out()
    membership.revoked = False
    membership.save()
    known_to = issuer.witnesses() - {membership.person_id}
    return Credential.issue(membership.person, Credential.Kind.LINK, known_to=known_to)


@transaction.atomic
def revoke(membership: Membership, revoker: Person) -> list[Membership]:
    """End a person's access to one project. Their work stays. Gives the members who now need a new link."""
    require_changeable(membership, revoker)
    membership.revoked = True
    membership.save()
    if not membership.person.projects().exists():
        membership.person.lock_out()
    return _end_links_known_to(membership)


@transaction.atomic
def change_roles(membership: Membership, roles: list[str], changer: Person) -> None:
    require_changeable(membership, changer)
    if membership.confined_to:
        raise InputError(f"{membership} joined for one campaign. To give them more, invite them by name.")
    demoted = membership.is_researcher and Role.RESEARCHER not in roles
    membership.roles = roles
    membership.save(update_fields=["roles"])
    if demoted:
        _end_links_known_to(membership)


def members_open_to(membership: Membership) -> list[Membership]:
    """The project's other members whose links this member may have seen."""
    others = membership.project.memberships.filter(revoked=False).prefetch_related("person__credentials")
    return [other for other in others if membership.person_id in other.person.impersonators()]


def _end_links_known_to(membership: Membership) -> list[Membership]:
    for link in membership.project.join_links.filter(revoked=False):
        if membership.person_id in link.known_to:
            link.revoke()
    for other in (exposed := members_open_to(membership)):
        other.person.lock_out()
    return exposed


def require_changeable(membership: Membership, changer: Person) -> None:
    if membership.person.is_owner:
        raise InputError(
            f"The owner has every role in every project, and gets links from `{signin_command()}`."
        )
    if membership.person == changer:
        raise InputError("You cannot change your own access. Ask another researcher.")


def links_are_local() -> bool:
    """Whether invitation links open on this computer only."""
    host = urlsplit(settings.PUBLIC_URL).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
