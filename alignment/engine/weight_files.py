"""Weights files: the JSON that tuning writes and aligning reads. Each names its method."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from alignment.engine.contract import Method, Tuned
from alignment.engine.settings import AlignSettings
from alignment.engine.table import METHOD_OF_UNNAMED_WEIGHTS, method_named, require_taken
from workbench.core.errors import InputError
from workbench.core.text import read_lines

REMEDY = "Give the JSON of a tuning run"


@dataclass(frozen=True)
class TunedSettings:
    """The weights of a method whose decoding settings are tuned: a value for some of those settings."""

    method: str
    values: Mapping[str, Any]
    tuned_under: Mapping[str, Any] = field(default_factory=dict)  # such as the run's encoder

    def record(self) -> dict[str, Any]:
        return {"method": self.method, "weights": dict(self.values)}

    def overridden(self, chosen: Mapping[str, Any]) -> "TunedSettings":
        values = {name: chosen.get(name, value) for name, value in self.values.items()}
        return replace(self, values=values)

    def require_extra(self, given: bool) -> None:
        """These weights hold with extra links and without."""


def read_weights(path: Path | str, encoding: str = "utf-8") -> Tuned:
    return parse_weights("\n".join(read_lines(path, encoding)), str(path))


def parse_weights(text: str, name: str) -> Tuned:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError.at(name, getattr(error, "lineno", None), "this is not JSON", REMEDY) from error
    return weights_from_record(record, name)


def weights_from_record(record: object, name: str) -> Tuned:
    """Check and read a weights file's JSON. `name` is for messages."""
    if not isinstance(record, dict) or not isinstance(record.get("weights"), dict):
        raise InputError.at(name, None, "it holds no aligner weights", REMEDY)
    try:
        method = method_named(record.get("method", METHOD_OF_UNNAMED_WEIGHTS))
        require_taken(method.name, "weights")
        if method.read_weights is None:
            return _tuned_settings(method, record)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return method.read_weights(record, name)


def _tuned_settings(method: Method, record: Mapping[str, Any]) -> TunedSettings:
    values, tunable = record["weights"], method.tunable
    if unknown := [key for key in values if key not in tunable]:
        raise InputError(f"the weight {unknown[0]!r} is unknown. {method.name} takes {', '.join(tunable)}.")
    others = {name: record[name] for name in method.options if name not in tunable and record.get(name)}
    return TunedSettings(method.name, AlignSettings(method.name, **values).chosen, others)
