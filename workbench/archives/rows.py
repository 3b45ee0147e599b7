"""Copying rows between databases. It walks the app registry, so it knows no app."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, QuerySet

from workbench.core.errors import InputError
from workbench.projects.models import Credential, JoinLink, Person, Project
from workbench.storage import disk

BATCH = 2000

NewId = Callable[[type[Model], int], int]  # from a row's model and its old id


def own_models() -> list[type[Model]]:
    """Every table of the product. Django's own, such as the sessions, are in no archive."""
    own = (app for app in apps.get_app_configs() if not app.name.startswith("django."))
    return [model for app in own for model in app.get_models(include_auto_created=True)]


@contextmanager
def archive_database(path: Path, alias: str) -> Iterator[None]:
    """Open an SQLite file under an alias, migrated to this version."""
    described = connections.configure_settings(
        {"default": {"ENGINE": settings.SQLITE["ENGINE"], "NAME": path}}
    )
    connections.settings[alias] = described["default"]
    try:
        loader = MigrationLoader(connections[alias])
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise InputError("A later version of the workbench wrote this archive. Upgrade, then try again.")
        call_command("migrate", database=alias, verbosity=0)
        yield
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the server's database as of one moment, without holding up anyone who writes."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def rows_of(model: type[Model], project: int | None) -> QuerySet[Any]:
    """All of a model's rows, or those of one project. A project's people come without their links."""
    rows = model._base_manager.order_by("pk")
    if project is None:
        return rows
    if model in (Credential, JoinLink):
        return rows.none()
    return rows.filter(**{"memberships__project" if model is Person else _path_to_project(model): project})


def _path_to_project(model: type[Model]) -> str:
    """The shortest chain of required foreign keys."""
    paths: list[tuple[Any, str]] = [(model, "")]
    for reached, path in paths:
        if reached is Project:
            return f"{path}pk"
        keys = (field for field in reached._meta.fields if field.is_relation and not field.null)
        paths.extend((field.related_model, f"{path}{field.name}__") for field in keys)
    raise LookupError(f"{model.__name__} belongs to no project")


def copy(rows: QuerySet[Any], target: str, new_id: NewId = lambda model, pk: pk) -> None:
    """Insert rows as they are, times included. Call it within a transaction, which defers the key checks."""
    database, fields = connections[target], rows.model._meta.concrete_fields
    quote = database.ops.quote_name
    columns, marks = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(rows.model._meta.db_table)} ({columns}) VALUES ({marks})"

    def prepared(field: Any, value: Any) -> Any:
        if value is not None and (field.primary_key or field.is_relation):
            return new_id(field.related_model or rows.model, value)
        return field.get_db_prep_save(value, database)

    values = rows.values_list(*(field.attname for field in fields)).iterator(BATCH)
    with transaction.atomic(target), database.cursor() as cursor:
        while batch := list(islice(values, BATCH)):
            cursor.executemany(statement, [list(map(prepared, fields, row)) for row in batch])
        for reset in database.ops.sequence_reset_sql(no_style(), [rows.model]):
            cursor.execute(reset)


def empty_database() -> None:
    tables = [model._meta.db_table for model in own_models()]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))


def summary(database: str) -> str:
    """Such as "2 projects, 14 results and 1 person"."""

    def counted(number: int, one: str, several: str) -> str:
        return f"{number:,} {one if number == 1 else several}"

    projects = counted(Project.objects.using(database).count(), "project", "projects")
    results = counted(len(disk.result_folders(database)), "result", "results")
    return f"{projects}, {results} and {counted(Person.objects.using(database).count(), 'person', 'people')}"
