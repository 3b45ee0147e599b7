"""Starting Django for the commands that need the database."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.db import OperationalError, connection

from workbench.core.errors import InputError
from workbench.storage.data_folder import data_folder, has_been_used
from workbench.storage.full_disk import is_full_disk


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        if is_full_disk(error):
            raise InputError("The disk is full. Make room, then try again.") from error
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The database cannot be used ({cause}). Check the disk and DATABASE_URL."
        ) from error


@_in_one_line()
def open_database(migrate: bool = True) -> None:
    """Start Django on the data folder's own database, and bring that up to date."""
    django.setup()
    from workbench.storage import pairing

    pairing.require_own_database()
    if migrate:
        call_command("migrate", verbosity=0)
        pairing.remember_database()


@contextmanager
def archive_command(*, reads_only: bool) -> Iterator[None]:
    """Open the database for a command that writes or loads an archive. SIGTERM lets it remove its drafts.

    A command that `reads_only` creates no data folder, and works although that folder's disk is full.
    """
    if reads_only and not has_been_used(folder := data_folder()):
        raise InputError(
            f"There is no workbench data in {folder}. Set WORKBENCH_DATA to the server's folder."
        )
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with _in_one_line():
            if reads_only:
                _connect_without_room()
            open_database()
            yield
    finally:
        signal.signal(signal.SIGTERM, handler)


def _connect_without_room() -> None:
    """SQLite's first connection makes a file of shared memory. One that keeps others out needs none."""
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        if connection.vendor != "sqlite" or not is_full_disk(error):
            raise
        connection.settings_dict["OPTIONS"]["init_command"] = "PRAGMA locking_mode=EXCLUSIVE"
    gc.collect()  # Django drops a connection that fails to start, and it keeps its lock until it is freed


@_in_one_line()
def owner_link() -> str:
    from workbench.projects.models import Credential, Person

    return Credential.issue(Person.owner(), Credential.Kind.LINK).link
