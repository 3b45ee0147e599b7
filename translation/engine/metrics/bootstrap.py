"""Bootstrap resampling of a test set's sentences (Koehn 2004). `significance` makes tests of the results."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from workbench.core.compute.arrays import Array

RESAMPLES = 1000
SEED = 12345
MAX_KEPT_SENTENCES = 4000  # the draws of a set up to this size are kept for the next call: 32 MB at most

Formula = Callable[[list[float]], float]  # the score of a sum of sentences' statistics


class Resampled(NamedTuple):
    """A score, and what it becomes on each resample."""

    score: float
    samples: Array
    sentences: int  # how many there were to draw from

    @classmethod
    def of(cls, statistics: Array, formula: Formula) -> Self:
        """From a row of statistics for each sentence."""
        return cls(formula(statistics.sum(axis=0).tolist()), resample(statistics, formula), len(statistics))


def _draws(sentences: int) -> Iterator[Array]:
    """For each resample, how many times it holds each sentence."""
    random = np.random.default_rng(SEED)
    for _ in range(RESAMPLES):
        yield np.bincount(random.integers(sentences, size=sentences), minlength=sentences).astype(float)


@lru_cache(maxsize=2)
def _kept_draws(sentences: int) -> Array:
    return np.array(list(_draws(sentences)))


def resampled_sums(statistics: Array) -> Array:
    """A row for each resample. Outputs of equal length get the same resamples, which pairs them."""
    columns = np.ascontiguousarray(statistics.T)
    # einsum adds in a fixed order, where a matrix product's rounding depends on the number of threads.
    if len(statistics) <= MAX_KEPT_SENTENCES:
        return np.einsum("cs,rs->rc", columns, _kept_draws(len(statistics)))
    return np.array([np.einsum("cs,s->c", columns, times) for times in _draws(len(statistics))])


def resample(statistics: Array, formula: Formula) -> Array:
    """The score of each resample."""
    return np.array([formula(sums) for sums in resampled_sums(statistics).tolist()])


def interval(samples: Array) -> tuple[float, float]:
    """The middle 95% of the resampled scores."""
    low, high = np.percentile(samples, (2.5, 97.5)).tolist()
    return low, high
