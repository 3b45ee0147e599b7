"""Settings declared once. Commands, forms and the API all build their fields from these classes."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

from workbench.core.errors import InputError

T = TypeVar("T", bool, int, float, str)


class Option(NamedTuple):
    default: Any
    help: str
    choices: Sequence[str]
    low: float | None
    high: float | None
    advanced: bool

    def problem(self, value: object) -> str | None:
        """What is wrong with this value, if anything."""
        kind = type(self.default)
        if type(value) is not kind and not (kind is float and type(value) is int):
            return "must be " + {bool: "true or false", int: "a whole number", float: "a number"}.get(
                kind, "text"
            )
        if self.choices and value not in self.choices:
            return f"must be one of {', '.join(self.choices)}"
        if isinstance(value, int | float) and not isinstance(value, bool):
            low, high = (
                (-math.inf if self.low is None else self.low),
                (math.inf if self.high is None else self.high),
            )
            if not low <= value <= high:
                return f"must be from {low:,} to {high:,}"
        return None


def option(
    default: T,
    help: str,
    *,
    choices: Sequence[str] = (),
    low: float | None = None,
    high: float | None = None,
    advanced: bool = True,
) -> T:
    """Declare a field of a `Settings` class. Forms fold the advanced ones away. Give numbers both bounds."""
    spec = Option(default, help, choices, low, high, advanced)
    return dataclasses.field(default=default, metadata={"option": spec})


@dataclasses.dataclass(frozen=True)
class Settings:
    """A frozen dataclass of `option` fields, checked when made. Its module must not import numba."""

    def __post_init__(self) -> None:
        for name, spec in self.options().items():
            if problem := spec.problem(value := getattr(self, name)):
                raise InputError(f"The setting {name.replace('_', '-')} {problem}, not {value!r}.")

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {field.name: field.metadata["option"] for field in dataclasses.fields(cls)}

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """The settings among parsed arguments, form data or a record. Missing ones take their defaults."""
        return cls(**{name: values[name] for name in cls.options() if values.get(name) is not None})

    def record(self) -> dict[str, Any]:
        return dataclasses.asdict(self)
