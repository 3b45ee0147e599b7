"""Typed JSON: what is stored beside a result, and what the API shows of it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer


class Record(BaseModel):
    """Named and typed values that are stored as a JSON object.

    A record is filled in as its result is made, so most fields have a default. A field that was never
    filled in is left out of the JSON, and a key that the class does not know is kept. So what an earlier
    version stored is written back as it was. Nest other records or TypedDicts: a NamedTuple becomes a list.
    """

    model_config = ConfigDict(extra="allow", validate_assignment=True, defer_build=True)

    @model_serializer(mode="wrap")
    def _without_unfilled_fields(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        # Pydantic's `exclude_unset` would also drop a default list or dict that was changed in place.
        unfilled = {
            name
            for name, field in type(self).model_fields.items()
            if name not in self.model_fields_set
            and getattr(self, name) == field.get_default(call_default_factory=True)
        }
        return {name: value for name, value in serialize(self).items() if name not in unfilled}

    def to_json(self) -> dict[str, Any]:
        """The filled fields as plain dicts, lists, strings and numbers."""
        return self.model_dump(mode="json")
