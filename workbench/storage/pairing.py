"""A data folder belongs to one database, and refuses any other.

Two databases on one folder would delete each other's files, and take each other's jobs from the broker.
"""

import os
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

from workbench.core.errors import InputError
from workbench.core.store import draft_beside
from workbench.storage import disk

FILE = "database"


def require_own_database() -> None:
    """Call before migrating, so that a wrong database is left as it was."""
    file = settings.DATA_DIR / FILE
    if file.exists() and (own := file.read_text(encoding="utf-8").strip()) != (given := _database_name()):
        raise InputError(
            f"The data folder {settings.DATA_DIR} belongs to {own}, not to {given}. Check DATABASE_URL and "
            f"WORKBENCH_DATA. If that database has only moved, and its old copy is retired, remove {file}."
        )


def remember_database() -> None:
    """Call after migrating. A folder that names no database takes the first one that knows its results."""
    file = settings.DATA_DIR / FILE
    if file.exists():
        return
    if (stored := disk.stored_results()) and not stored & disk.result_folders():
        raise InputError(
            f"The data folder {settings.DATA_DIR} holds the results of another database than "
            f"{_database_name()}. Check DATABASE_URL, or give WORKBENCH_DATA a new folder."
        )
    with suppress(OSError):  # on a full disk, a later start does it
        (draft := draft_beside(file)).write_text(f"{_database_name()}\n", encoding="utf-8")
        draft.replace(file)


def _database_name() -> str:
    """It is the same from every machine, by whatever address, and after the folder has moved."""
    if connection.vendor == "sqlite":
        path = Path(os.fspath(connection.settings_dict["NAME"])).resolve()
        inside = path.is_relative_to(settings.DATA_DIR)
        return f"the SQLite file {path.relative_to(settings.DATA_DIR).as_posix() if inside else path}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_database(), system_identifier FROM pg_control_system()")
        name, cluster = cursor.fetchone()
    return f"the PostgreSQL database {name} of cluster {cluster}"
