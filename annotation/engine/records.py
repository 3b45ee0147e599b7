"""Results as JSON values, for commands and the API."""

import dataclasses
from typing import Any


def to_record(value: Any) -> Any:
    """Named tuples and dataclasses become objects, at any depth."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: to_record(item) for key, item in value.items()}
    return [to_record(item) for item in value] if isinstance(value, list | tuple) else value
