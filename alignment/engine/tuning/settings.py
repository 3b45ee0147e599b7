"""What a user chooses for a tuning run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from alignment.engine.discriminative.weights import EXTENDED, DiscriminativeSettings
from alignment.engine.discriminative.weights import METHOD as DISCRIMINATIVE
from alignment.engine.settings import AlignSettings
from alignment.engine.table import METHODS, require_taken
from workbench.core.errors import InputError
from workbench.core.options import Option, option

F_OBJECTIVE = "f"
CONFIRMED, BEST = "confirmed", "best"  # the rules that choose a run's weights
SPSA_EVALUATIONS, DECODING_EVALUATIONS = 80, 24
DISCRIMINATIVE_ONLY = (*DiscriminativeSettings.options(), "two_sided")


def tunable_methods() -> list[str]:
    return [name for name, method in METHODS.items() if method.tunable or name == DISCRIMINATIVE]


@dataclass(frozen=True)
class TuneSettings(DiscriminativeSettings):
    """Any objective but F is supplied from outside, and named here for the record."""

    method: str = option(DISCRIMINATIVE, "The aligner to tune", advanced=False)
    objective: str = option(F_OBJECTIVE, "The score to maximise", advanced=False)
    evaluations: int = option(
        SPSA_EVALUATIONS,
        f"How many sets of weights to try. If none is given, {SPSA_EVALUATIONS} for the discriminative "
        f"aligner and {DECODING_EVALUATIONS} for any other",
        low=1,
        high=10_000,
        advanced=False,
    )
    encoder: str = option("", "For neural: the encoder, as `align` takes it")
    seed: int = option(1, "Seed of the search's random choices", low=0, high=2**31 - 1)
    two_sided: bool = option(True, "Estimate each gradient from two opposite probes, not one")
    choose: str = option(
        CONFIRMED,
        "confirmed scores the best few points and the start again, and chooses on that. "
        "best takes the best single evaluation, as the paper does",
        choices=(CONFIRMED, BEST),
    )
    finalists: int = option(3, "How many of the best points are scored again", low=1, high=20)
    fresh_seeds: int = option(3, "With how many new MERT seeds each of them is scored", low=2, high=20)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.untuned  # noqa: B018 - refuses an encoder that the method would ignore
        defaults = self.options()
        for name in DISCRIMINATIVE_ONLY:
            if not self.is_discriminative and getattr(self, name) != defaults[name].default:
                raise InputError(
                    f"Tuning {self.method} does not use {name.replace('_', '-')}. "
                    f"Leave it out, or give the method {DISCRIMINATIVE}."
                )

    @classmethod
    def options(cls) -> dict[str, Option]:
        options = super().options()
        return options | {"method": options["method"]._replace(choices=tunable_methods())}

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """As for any settings, but the default number of evaluations is the method's."""
        if values.get("evaluations") is None and values.get("method") not in (None, DISCRIMINATIVE):
            values = {**values, "evaluations": DECODING_EVALUATIONS}
        return super().pick(values)

    @classmethod
    def for_inputs(cls, values: Mapping[str, Any], has_extra_links: bool) -> Self:
        """Like `pick`. Extra links imply the features that weigh them, and other methods refuse them."""
        if has_extra_links:
            require_taken(values.get("method") or DISCRIMINATIVE, "extra", "extra links")
            values = {**values, "features": values.get("features") or EXTENDED}
        return cls.pick(values)

    @property
    def is_discriminative(self) -> bool:
        return self.method == DISCRIMINATIVE

    @property
    def untuned(self) -> AlignSettings:
        return AlignSettings(self.method, encoder=self.encoder or None)

    @property
    def aligner(self) -> DiscriminativeSettings:
        return DiscriminativeSettings.pick(self.record())

    @property
    def scorings(self) -> int:
        """How often the run scores links at most: the evaluations, then each finalist with each seed."""
        repeats = self.choose == CONFIRMED and self.objective != F_OBJECTIVE
        return self.evaluations + repeats * (self.finalists + 1) * self.fresh_seeds

    def applicable(self) -> dict[str, Any]:
        """The settings that bear on this run."""
        unused = set() if self.is_discriminative else set(DISCRIMINATIVE_ONLY)
        if not self.encoder:
            unused.add("encoder")
        if self.choose == BEST or self.objective == F_OBJECTIVE:
            unused |= {"finalists", "fresh_seeds"}
        return {name: value for name, value in self.record().items() if name not in unused}

    def of_search(self) -> dict[str, Any]:
        """The settings that each evaluation depends on. The others may change when a run is resumed."""
        names = (*DISCRIMINATIVE_ONLY, "objective", "seed")
        values = {name: getattr(self, name) for name in names} | {"evaluations": None}
        return values if self.is_discriminative else values | {"method": self.method, "encoder": self.encoder}
