"""The objectives of a tuning run besides F. An app that can score links registers its own when it loads."""

from collections.abc import Callable
from typing import NamedTuple

from alignment.engine.tuning.objective import Objective
from alignment.tuning.models import TuningRun


class OfferedObjective(NamedTuple):
    label: str
    prepare: Callable[[TuningRun], Objective]  # called in a worker, for a run with `mert` and `dev`


REGISTERED: dict[str, OfferedObjective] = {}
