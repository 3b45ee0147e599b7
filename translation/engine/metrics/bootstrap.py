"""Intervals and paired tests by bootstrap resampling of sentences (Koehn 2004)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array

RESAMPLES = 1000
SEED = 12345


class Difference(NamedTuple):
    """A system's score less a baseline's."""

    difference: float
    low: float
    high: float
    p: float  # two-sided
    significant: bool  # the 95% interval leaves out zero


def resampled_sums(statistics: Array) -> Array:
    """A row for each resample. Outputs of equal length get the same resamples, which pairs them."""
    random, count = np.random.default_rng(SEED), len(statistics)
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    columns = np.ascontiguousarray(statistics.T)
    return np.array([np.einsum("cs,s->c", columns, times.astype(float)) for times in draws])


def resample(statistics: Array, formula: Callable[[list[float]], float]) -> Array:
    """The score of each resample."""
    return np.array([formula(sums) for sums in resampled_sums(statistics).tolist()])


def interval(samples: Array) -> tuple[float, float]:
    """The middle 95% of the resampled scores."""
    low, high = np.percentile(samples, (2.5, 97.5)).tolist()
    return low, high


def compare(score: float, samples: Array, baseline: float, baseline_samples: Array) -> Difference:
    differences = samples - baseline_samples
    low, high = interval(differences)
    against = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    p = min(1.0, 2 * (against + 1) / (len(differences) + 1))
    return Difference(score - baseline, low, high, p, low > 0 or high < 0)
