"""What a user may choose about the GIZA++ chain."""

import re
from dataclasses import dataclass

from workbench.core.errors import InputError
from workbench.core.options import Settings, option

MODELS = {"1": "ibm1", "2": "ibm2", "h": "hmm", "4": "ibm4"}  # in the order of training
SCHEDULES = {"ibm1": "1x5", "ibm2": "1x5,2x5", "hmm": "1x5,hx5", "ibm4": "1x5,hx5,4x3"}
STAGE = re.compile(r"\s*([124h])\s*[x×]\s*([1-9][0-9]?)\s*")


@dataclass(frozen=True)
class GizaSettings(Settings):
    schedule: str = option(
        "", "Models and their iterations, such as 2x4,hx5,4x4; empty means 1x5,hx5,4x3 for ibm4"
    )
    classes: int = option(50, "Word classes of each language, for hmm and ibm4", low=1, high=200)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.schedule:
            _parse(self.schedule)

    def stages(self, method: str) -> dict[str, int]:
        """The iterations of each model, in order. The last model is `method`."""
        stages = _parse(self.schedule or SCHEDULES[method])
        if (last := list(stages)[-1]) != method:
            raise InputError(
                f"The schedule {self.schedule!r} ends with {last}, but the method is {method}. "
                f"Choose the method {last}, or a schedule such as {SCHEDULES[method]}."
            )
        return stages


def _parse(schedule: str) -> dict[str, int]:
    parts = schedule.lower().split(",")
    stages = {MODELS[match[1]]: int(match[2]) for match in map(STAGE.fullmatch, parts) if match}
    if len(stages) < len(parts) or list(stages) != [model for model in MODELS.values() if model in stages]:
        raise InputError(
            f"The schedule {schedule!r} cannot be read. Name any of the models 1, 2, h and 4, in that order, "
            "each with 1 to 99 iterations, as in 1x5,hx5,4x3."
        )
    return stages
