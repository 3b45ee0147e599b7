"""The aligner's weights and settings, and the JSON that holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from workbench.core.errors import InputError
from workbench.core.options import Settings, option

METHOD = "discriminative"
PAPER, EXTENDED = "paper", "extended"
MAX_WEIGHT = 100.0


@dataclass(frozen=True)
class DiscriminativeSettings(Settings):
    features: str = option(
        PAPER,
        "The paper's features, or those and the joint aligner's posteriors and any extra links",
        choices=(PAPER, EXTENDED),
        advanced=False,
    )
    threshold: float = option(
        0.5,
        "Probability that a link needs; higher gives precision, lower gives recall",
        low=0.001,
        high=0.999,
    )
    link_beam: int = option(8, "Alignments kept during the search of a pair", low=1, high=10_000)
    link_margin: float = option(3.0, "How much more than the best an alignment may cost", low=0, high=1e6)
    discount: float = option(0.95, "Taken off each word pair's count of first-pass links", low=0, high=10)


class Feature(NamedTuple):
    label: str
    paper: float | None  # its untuned weight in each feature set
    extended: float
    lowest: float = 0.0


# The first association weight of each pass is 1: only the ratios of a pass's weights matter.
FEATURES = {
    "pass1.a2": Feature("Source-given-target IBM1 association", 1.0, 1.0),
    "pass1.lb": Feature("Link bonus", 1.2, 3.0),
    "pass1.um": Feature("Unlinked words", 0.6, 0.5, lowest=0.01),
    "pass1.cn": Feature("Number of crossings", 0.85, 0.8),
    "pass1.cl": Feature("Length of crossings", 0.8, 0.4),
    "pass1.hp": Feature("Hole penalty", 0.4, 0.4),
    "pass1.jp": Feature("Joint posterior", None, 1.5),
    "pass1.il": Feature("Extra link", None, 0.5),
    "pass2.lb": Feature("Link bonus", 0.7, 1.1),
    "pass2.fs": Feature("Source fertility", 0.75, 0.65, lowest=0.01),
    "pass2.ft": Feature("Target fertility", 0.75, 0.65, lowest=0.01),
    "pass2.cn": Feature("Number of crossings", 0.65, 1.0),
    "pass2.cl": Feature("Length of crossings", 0.12, 0.1),
    "pass2.hp": Feature("Hole penalty", 0.1, 0.3),
    "pass2.jp": Feature("Joint posterior", None, 0.8),
    "pass2.il": Feature("Extra link", None, 0.3),
}
EXTRA = ("pass1.il", "pass2.il")


@dataclass(frozen=True)
class Weights:
    """A value for each free weight of a feature set, with the settings under which they hold."""

    values: Mapping[str, float]
    settings: DiscriminativeSettings

    @classmethod
    def untuned(cls, settings: DiscriminativeSettings, extra: bool = False) -> "Weights":
        """The starting weights. `extra` adds those of extra links, which need the extended set."""
        if extra and settings.features == PAPER:
            raise InputError("The paper's feature set uses no extra links. Choose the extended set.")
        values = {name: getattr(feature, settings.features) for name, feature in FEATURES.items()}
        kept = [name for name in values if values[name] is not None and (extra or name not in EXTRA)]
        return cls({name: values[name] for name in kept}, settings)

    @classmethod
    def from_record(cls, record: object, name: str) -> "Weights":
        """Check and read what `record` or a tuning run wrote. `name` is for messages."""
        if not isinstance(record, dict) or not all(
            isinstance(part, dict) for part in (record.get("weights"), record.get("aligner", {}))
        ):
            raise InputError.at(name, None, "it holds no aligner weights", "Give the JSON of a tuning run")
        values, stated = record["weights"], record.get("aligner", {})
        try:
            settings = DiscriminativeSettings.pick(stated)
            expected = cls.untuned(settings, any(key in values for key in EXTRA)).values
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        for key in [*values, *expected]:
            if problem := _problem(key, values, expected):
                remedy = f"The {settings.features} feature set takes {', '.join(expected)}"
                raise InputError.at(name, None, f"the weight {key!r} {problem}", remedy)
        return cls({key: float(values[key]) for key in expected}, settings)

    def record(self) -> dict[str, Any]:
        return {"method": METHOD, "weights": dict(self.values), "aligner": self.settings.record()}

    @property
    def method(self) -> str:
        return METHOD

    def overridden(self, chosen: Mapping[str, Any]) -> "Weights":
        """The weights at the threshold that the user gave, if any, rather than the one they were tuned at."""
        threshold = chosen.get("threshold", self.settings.threshold)
        return replace(self, settings=replace(self.settings, threshold=threshold))

    @property
    def uses_extra(self) -> bool:
        """Whether these weights go with extra links."""
        return EXTRA[0] in self.values

    def require_extra(self, given: bool) -> None:
        """Refuse to run with extra links that the weights ignore, or without those they count on."""
        if self.uses_extra and not given:
            raise InputError("These weights were tuned with extra links. Give such links for this text too.")
        if given and not self.uses_extra:
            raise InputError(
                "These weights were tuned without extra links. Leave them out, or tune with them."
            )

    def of_pass(self, number: int) -> dict[str, float]:
        """One pass's weights by their short names. Features outside the set weigh 0."""
        prefix = f"pass{number}."
        return {key.removeprefix(prefix): float(self.values.get(key, 0)) for key in FEATURES if prefix in key}


def _problem(key: str, values: Mapping[str, Any], expected: Mapping[str, float]) -> str | None:
    if key not in expected:
        return "is unknown"
    if key not in values:
        return "is missing"
    if type(values[key]) not in (int, float) or not 0 <= values[key] <= MAX_WEIGHT:
        return f"must be a number from 0 to {MAX_WEIGHT:g}"
    return None
