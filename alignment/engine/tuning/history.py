"""A tuning run's evaluations as plain JSON: its checkpoint, its curve and the source of its result."""

from collections.abc import Sequence
from typing import Any, TypedDict

from alignment.engine.discriminative.weights import Weights
from alignment.engine.tuning.settings import TuneSettings
from workbench.core.store import product_version


class Evaluation(TypedDict):
    weights: dict[str, float]
    score: float  # the objective, from 0 to 100
    gold: dict[str, float] | None  # precision, recall, f and aer, if the run has gold links
    digest: str  # of the links that were scored


def best_evaluation(history: Sequence[Evaluation]) -> Evaluation:
    """The earliest of those with the highest score."""
    return max(history, key=lambda evaluation: evaluation["score"])


def best_weights(settings: TuneSettings, history: Sequence[Evaluation]) -> Weights:
    return Weights(best_evaluation(history)["weights"], settings.aligner)


def tuning_record(settings: TuneSettings, history: Sequence[Evaluation]) -> dict[str, Any]:
    """The result so far, which `Weights.from_record` reads."""
    best = best_evaluation(history)
    return {
        **best_weights(settings, history).record(),
        "score": best["score"],
        "gold": best["gold"],
        "objective": settings.objective,
        "evaluations": len(history),
        "seed": settings.seed,
        "two_sided": settings.two_sided,
        "version": product_version(),
        "scores": [evaluation["score"] for evaluation in history],
    }
