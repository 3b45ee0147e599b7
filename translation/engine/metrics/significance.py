"""Whether a difference is more than chance. Each test is decided here, and by its p-value alone."""

import math
from typing import NamedTuple

import numpy as np

from translation.engine.metrics import bootstrap
from workbench.core.compute.arrays import Array

LEVEL = 0.05  # two systems differ below this p-value; intervals hold 1 - LEVEL
MIN_SENTENCES = 20  # resamples of fewer vary so little that the bootstrap calls any change significant
MOST_EXACT, MOST_EXACT_WITH_TIES = 50, 13  # segments; beyond these Wilcoxon's test takes the normal curve
DECIMALS = 9  # differences are rounded, so that the order in which floats were summed breaks no tie


def is_significant(p: float | None) -> bool:
    """The verdict of every test. None stands for a test that could not be made."""
    return p is not None and bool(p < LEVEL)


def p_text(p: float) -> str:
    """`p = 0.012` or `p < 0.001`. Rounding never carries a significant value up to the level."""
    if p < 0.001:
        return "p < 0.001"
    return f"p = {min(p, LEVEL - 0.001) if is_significant(p) else p:.3f}"


class Difference(NamedTuple):
    """A system's score less a baseline's, with its 95% interval if the test gives one."""

    difference: float
    low: float | None
    high: float | None
    p: float | None  # two-sided; None with fewer than MIN_SENTENCES
    significant: bool

    def is_gain(self, lower_is_better: bool = False) -> bool:
        """Whether the system is significantly better than the baseline."""
        return self.significant and (self.difference < 0) == lower_is_better


def paired_bootstrap(own: bootstrap.Resampled, baseline: bootstrap.Resampled) -> Difference:
    """Koehn's (2004) test of two scores on the same resamples.

    p is twice the share of resamples on the rarer side of zero, counting the test set itself as one of them.
    """
    differences = own.samples - baseline.samples
    low, high = bootstrap.interval(differences)
    p = None
    if own.sentences >= MIN_SENTENCES:
        against = int(min((differences <= 0).sum(), (differences >= 0).sum()))
        p = min(1.0, 2 * (against + 1) / (len(differences) + 1))
        if not is_significant(p):  # an end that is interpolated between two resamples can just miss zero
            low, high = min(low, 0.0), max(high, 0.0)
    return Difference(own.score - baseline.score, low, high, p, is_significant(p))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided probability of a split this uneven between equal systems. Leave ties out."""
    from scipy.special import bdtr  # the binomial distribution, without the second that scipy.stats takes

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def signed_rank(own: Array, baseline: Array) -> Difference | None:
    """Wilcoxon's test of two systems' segment scores, where NaN stands for none. None if they share none."""
    differences = (own - baseline)[~np.isnan(own - baseline)]
    if not len(differences):
        return None
    p = signed_rank_p(differences)
    return Difference(float(differences.mean()), None, None, p, is_significant(p))


def signed_rank_p(differences: Array) -> float:
    """The two-sided p-value of Wilcoxon's test. Segments with equal scores count for nothing.

    It equals `scipy.stats.wilcoxon`, which WMT uses. That takes up to half a second for a dozen tied scores,
    since it tries every permutation, and a young campaign's table needs a hundred such tests.
    """
    segments = len(differences)
    differences = np.round(differences, DECIMALS)
    differences = differences[differences != 0]
    if not len(differences):
        return 1.0
    _, size_of, tied = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    # Tied sizes share the mean of their ranks. Twice that is a whole number.
    doubled_ranks = (2 * np.cumsum(tied) - tied + 1)[size_of]
    total = int(doubled_ranks.sum())
    positive = int(doubled_ranks[differences > 0].sum())
    smaller = min(positive, total - positive)
    has_ties = len(tied) < segments
    if segments <= (MOST_EXACT_WITH_TIES if has_ties else MOST_EXACT):
        return min(1.0, 2 * float(_chances_of_sums(doubled_ranks)[: smaller + 1].sum()))
    deviation = math.sqrt(np.square(doubled_ranks, dtype=float).sum()) / 2
    return math.erfc((total / 2 - smaller) / deviation / math.sqrt(2))


def _chances_of_sums(ranks: Array) -> Array:
    """The chance of each sum from 0 up, when a coin decides for each rank whether it is added."""
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 1
    for rank in ranks.tolist():
        chances = (chances + np.roll(chances, rank)) / 2
    return chances
