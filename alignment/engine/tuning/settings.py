"""What a user chooses for a tuning run."""

from dataclasses import dataclass

from alignment.engine.discriminative.weights import DiscriminativeSettings
from workbench.core.options import option

F_OBJECTIVE = "f"


@dataclass(frozen=True)
class TuneSettings(DiscriminativeSettings):
    """Any objective but F is supplied from outside, and named here for the record."""

    objective: str = option(F_OBJECTIVE, "The score to maximise", advanced=False)
    evaluations: int = option(80, "How many sets of weights to try", low=1, high=10_000, advanced=False)
    seed: int = option(1, "Seed of the random directions", low=0, high=2**31 - 1)
    two_sided: bool = option(True, "Estimate each gradient from two opposite probes, not one")

    @property
    def aligner(self) -> DiscriminativeSettings:
        return DiscriminativeSettings.pick(self.record())
