"""The record of a result: its settings, seed, version and figures, in a JSON column."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from django.db import models
from django.db.models.query_utils import DeferredAttribute

from workbench.core.records import Record


class ResultRecord(Record):
    """What every result's record has. Each kind of result adds its own fields in a subclass."""

    version: str | None = None  # of the product that made the result
    # Earlier versions copied here the names, by key, of the traced test sets behind a result. Nothing
    # writes it now, and only `Result.recorded_inputs` reads it. Ask `Result.lineage` instead.
    informed_by: dict[str, str] = {}


R = TypeVar("R", bound=ResultRecord)


class _RecordAttribute(DeferredAttribute):
    """Turns the JSON of a row into its record class when it is first read."""

    field: "RecordField[Any]"

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        value = super().__get__(instance, cls)
        if isinstance(value, dict):
            value = instance.__dict__[self.field.attname] = self.field.record_class.model_validate(value)
        return value

    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


class RecordField(models.JSONField, Generic[R]):
    """`record = RecordField(SystemRecord)` gives a result's rows that class. `values()` gives plain JSON."""

    descriptor_class = _RecordAttribute

    def __init__(self, record_class: type[R]) -> None:
        self.record_class = record_class
        super().__init__(default=dict)

    def deconstruct(self) -> Any:
        """To migrations it is a plain JSON column, so that they never depend on today's classes."""
        return self.name, "django.db.models.JSONField", [], {"default": dict}

    def clone(self) -> "models.JSONField[Any, Any]":
        return models.JSONField(default=dict)

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(value.to_json() if isinstance(value, Record) else value)

    if TYPE_CHECKING:

        def __get__(self, instance: Any, owner: Any) -> R: ...  # type: ignore[override]

        def __set__(self, instance: Any, value: R) -> None: ...
