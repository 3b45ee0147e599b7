"""Starting Django for the commands that need the database."""

import django
from django.core.management import call_command


def open_database(migrate: bool = True) -> None:
    django.setup()
    if migrate:
        call_command("migrate", verbosity=0)


def owner_link() -> str:
    from workbench.projects.models import Credential, Person

    return Credential.issue(Person.owner(), Credential.Kind.LINK).link
