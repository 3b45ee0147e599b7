"""A user's choice of an aligner and of its settings."""

from collections.abc import Mapping
from typing import Any, Self

from alignment.engine.table import DEFAULT_METHOD, all_options, method_named, require_taken
from workbench.core.options import Option


class AlignSettings:
    """A method and its settings, as in `AlignSettings("ibm4", symmetrize="union")`.

    A setting that the method would ignore is refused. One that is None counts as not given.
    """

    def __init__(self, method: str = DEFAULT_METHOD, **settings: Any) -> None:
        self.method, self.entry = method, method_named(method)
        self.chosen = {name: value for name, value in settings.items() if value is not None}
        for name in self.chosen:
            require_taken(method, name)
        self.values = self.entry.settings.pick(self.chosen)
        if self.entry.check:
            self.entry.check(self.values)

    @staticmethod
    def options() -> dict[str, Option]:
        return all_options()

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """The method among parsed arguments, form data or a record, with the settings that it uses."""
        entry = method_named(values.get("method") or DEFAULT_METHOD)
        return cls(entry.name, **{name: values.get(name) for name in entry.options})

    def record(self) -> dict[str, Any]:
        """The method and the value of each setting that it uses."""
        return {"method": self.method} | {name: getattr(self.values, name) for name in self.entry.options}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AlignSettings) and (self.method, self.chosen) == (other.method, other.chosen)

    def __hash__(self) -> int:
        return hash((self.method, self.values))

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self.chosen.items())
        return f"AlignSettings({self.method!r}{settings})"
