"""What differs between SQLite and PostgreSQL."""

import threading
from contextlib import AbstractContextManager, nullcontext

from django.db import connection
from django.db.models import Model

_turn = threading.Lock()


def taking_turns() -> AbstractContextManager[object]:
    """For frequent short writes. SQLite lets waiting writers sleep and retry, which starves some."""
    return _turn if connection.vendor == "sqlite" else nullcontext()


def refresh_statistics(*models: type[Model]) -> None:
    """Call after a bulk load. Until PostgreSQL has counted the new rows, it joins them in quadratic time."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")
