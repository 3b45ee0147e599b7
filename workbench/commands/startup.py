"""Starting Django for the commands that need the database."""

from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.db import OperationalError

from workbench.core.errors import InputError


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The database cannot be used ({cause}). Check the disk and DATABASE_URL."
        ) from error


@_in_one_line()
def open_database(migrate: bool = True) -> None:
    django.setup()
    if migrate:
        call_command("migrate", verbosity=0)


@_in_one_line()
def owner_link() -> str:
    from workbench.projects.models import Credential, Person

    return Credential.issue(Person.owner(), Credential.Kind.LINK).link
