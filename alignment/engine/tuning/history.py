"""What a tuning run has measured, as plain JSON: its checkpoint, its curve and the source of its result."""

from collections.abc import Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict


class Evaluation(TypedDict):
    """One point of the search."""

    weights: dict[str, float]
    score: float  # the objective, from 0 to 100
    gold: dict[str, float] | None  # precision, recall, f and aer, if the run has gold links
    digest: str  # of the links that were scored
    statistics: NotRequired[dict[str, Any]]  # of those links; the first release kept none
    guide: NotRequired[float]  # the objective over all the data that it reads, if that is more than `score`'s


class Finalist(TypedDict):
    """A point that was scored again after the search."""

    evaluation: int  # its number, from 1
    seeds: list[int]  # fresh MERT seeds; none for an objective without chance
    scores: list[float]  # one for each seed, or else the only one
    resampled: list[float]  # their mean on each bootstrap resample; none if there are too few sentences
    guides: NotRequired[list[float]]  # likewise for the guide, if the objective has one


class RunState(NamedTuple):
    """All that a run has done. Resumed from this, it ends as an undisturbed run would."""

    history: list[Evaluation]
    finalists: list[Finalist]  # the start first


def best_evaluation(history: Sequence[Evaluation]) -> Evaluation:
    """The earliest of those with the highest score."""
    return max(history, key=lambda evaluation: evaluation["score"])
