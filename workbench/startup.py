"""Starting Django for the commands that need the database."""

import django
from django.core.management import call_command
from django.db import OperationalError

from workbench.core.errors import InputError


def open_database(migrate: bool = True) -> None:
    django.setup()
    try:
        if migrate:
            call_command("migrate", verbosity=0)
    except OperationalError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The database cannot be opened ({cause}). Check DATABASE_URL and the disk."
        ) from error


def owner_link() -> str:
    from workbench.projects.models import Credential, Person

    return Credential.issue(Person.owner(), Credential.Kind.LINK).link
