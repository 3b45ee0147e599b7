"""What differs between SQLite and PostgreSQL."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

from django.db import connection, connections, transaction
from django.db.models import Model

M = TypeVar("M", bound=Model)

_turn = threading.Lock()


def taking_turns() -> AbstractContextManager[object]:
    """For frequent short writes. SQLite lets waiting writers sleep and retry, which starves some."""
    return _turn if connection.vendor == "sqlite" else nullcontext()


@contextmanager
def sole_writer(models: Iterable[type[Model]]) -> Iterator[None]:
    """A transaction that sees every earlier write to these tables, while later ones wait for its end."""
    with transaction.atomic():  # SQLite's transactions are immediate, so they take its one lock for writing
        if connection.vendor == "postgresql":
            tables = ", ".join(model._meta.db_table for model in models)
            with connection.cursor() as cursor:
                cursor.execute(f"LOCK TABLE {tables} IN ACCESS EXCLUSIVE MODE")
        yield


def row_by_id(model: type[M], pk: int, deferred: tuple[str, ...] = ()) -> M | None:
    """As `model.objects.defer(*deferred).filter(pk=pk).first()`, for the busiest requests.

    Django takes several times longer to compose such a query than to run it.
    """
    return next(iter(model._default_manager.raw(_select_by_id(model, deferred), [pk])), None)


@cache
def _select_by_id(model: type[Model], deferred: tuple[str, ...]) -> str:
    meta, quoted = model._meta, connection.ops.quote_name
    columns = (quoted(field.column) for field in meta.fields if field.column and field.name not in deferred)
    return f"SELECT {', '.join(columns)} FROM {quoted(meta.db_table)} WHERE id = %s"


def insert_rows(template: Model, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert copies of an unsaved row that differ in the same few fields. `bulk_create` is far slower."""
    if not rows:
        return
    database, meta = connections["default"], template._meta
    varying = [field for field in meta.fields if field.name in rows[0]]
    fixed = [field for field in meta.fields if field not in varying and not field.primary_key]
    common = [field.get_db_prep_save(getattr(template, field.attname), database) for field in fixed]
    values = [
        [field.get_db_prep_save(row[field.name], database) for field in varying] + common for row in rows
    ]
    columns = [database.ops.quote_name(field.column) for field in varying + fixed]
    marks = ", ".join(["%s"] * len(columns))
    with database.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {meta.db_table} ({', '.join(columns)}) VALUES ({marks})", values)


def refresh_statistics(*models: type[Model]) -> None:
    """Call after a bulk load. Until PostgreSQL has counted the new rows, it joins them in quadratic time."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")
