"""A restore brings back work, never access: whoever is on the server keeps exactly the access they have."""

from django.db.models import Max, Model

from workbench.archives import rows
from workbench.projects.models import Credential, JoinLink, Membership, Person, Project


def carry_access_into(backup: str) -> None:
    """Change an unpacked backup's database, before it takes the place of the server's.

    People whom both know get the links, tokens, sessions and roles that they have now.
    """
    stored = Person.objects.using(backup).in_bulk()
    known = {
        person.pk: person
        for person in Person.objects.all()
        if person.pk in stored and _same_person(person, stored[person.pk])
    }
    # A link whose issuer is about to vanish ends too, since nobody could revoke that issuer afterwards.
    links = Credential.objects.filter(person__in=known)
    exposed = {link.person_id for link in links if set(link.known_to) - known.keys()}
    for pk, person in known.items():
        if pk in exposed:
            person.set_unusable_password()
        Person.objects.using(backup).filter(pk=pk).update(password=person.password)
    _replace_credentials(backup, set(known), kept=known.keys() - exposed)
    for member in Membership.objects.filter(person__in=known).select_related("project"):
        same = {"person": member.person_id, "project__created": member.project.created}
        Membership.objects.using(backup).filter(**same).update(roles=member.roles, revoked=member.revoked)
    _replace_join_links(backup, set(known))


def _replace_join_links(backup: str, people: set[int]) -> None:
    """Projects that both know get the join links that they have now, with the places that are left."""
    for project in Project.objects.all():
        if stored := Project.objects.using(backup).filter(created=project.created).first():
            stored.join_links.all().delete()
            for link in project.join_links.all():
                if JoinLink.objects.using(backup).filter(pk=link.pk).exists():  # another project's
                    link.pk = None
                link.project_id = stored.pk
                link.revoked |= not people.issuperset(link.known_to)
                link.save(using=backup, force_insert=True)


def _same_person(present: Person, stored: Person) -> bool:
    """Whether two accounts with one id are one, and not accounts of different servers."""
    if present.key or stored.key:
        return present.key == stored.key
    # Accounts from before keys are told by a project in common, which its microsecond of creation identifies.
    ours, theirs = (set(own.memberships.values_list("project__created")) for own in (present, stored))
    return bool(ours & theirs)


def _replace_credentials(backup: str, people: set[int], kept: set[int]) -> None:
    """Remove the backup's credentials of `people`, and add the server's of those in `kept`."""
    stored = Credential.objects.using(backup)
    stored.filter(person__in=people).delete()
    last_id = stored.aggregate(last=Max("pk", default=0))["last"]

    def new_id(model: type[Model], pk: int) -> int:
        return pk + last_id if model is Credential else pk

    rows.copy(Credential.objects.filter(person__in=kept), backup, new_id)
