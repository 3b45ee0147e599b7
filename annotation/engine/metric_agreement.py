"""How far a metric's sentence scores agree with people."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from translation.engine.metrics import bootstrap
from workbench.core.arrays import Array


class Tau(NamedTuple):
    """WMT14's Kendall's tau: judges' ties stay out, and a metric's ties count only in the denominator."""

    concordant: int
    discordant: int
    ties: int
    tau: float
    low: float
    high: float


def kendall_tau(sentences: Array, verdicts: Array, gains: Array) -> Tau:
    """From each judgment's sentence, its verdict of 1, 0 or -1, and the metric's lead for the same side.

    One verdict at least is not 0. The interval resamples sentences, whose judgments are not independent.
    """
    decided = verdicts != 0
    outcomes = np.sign(gains[decided]) * verdicts[decided]
    groups = np.unique(sentences[decided], return_inverse=True)[1]
    counts = np.column_stack([np.bincount(groups, outcomes == outcome) for outcome in (1, -1, 0)])
    concordant, discordant, ties = totals = counts.sum(axis=0).tolist()
    low, high = _interval(counts.tobytes())
    return Tau(int(concordant), int(discordant), int(ties), _tau(totals), low, high)


@lru_cache(maxsize=64)
def _interval(counts: bytes) -> tuple[float, float]:
    """Kept, because resampling for all metrics takes longer than a page should."""
    return bootstrap.interval(bootstrap.resample(np.frombuffer(counts).reshape(-1, 3), _tau))


def _tau(totals: list[float]) -> float:
    return (totals[0] - totals[1]) / sum(totals)
