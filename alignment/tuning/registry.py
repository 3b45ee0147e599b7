"""The objectives of a tuning run besides F. An app that can score links registers its own when it loads."""

from collections.abc import Callable
from typing import NamedTuple

from alignment.engine.links import Links
from alignment.tuning.models import TuningRun


class Objective(NamedTuple):
    label: str
    # Called in a worker, for a run with `mert` and `dev`. Its result scores links from 0 to 100.
    prepare: Callable[[TuningRun], Callable[[Links], float]]


REGISTERED: dict[str, Objective] = {}
