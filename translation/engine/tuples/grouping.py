"""Choosing one item from each group of an array."""

import numpy as np

from workbench.core.compute.arrays import Array


def best_of_each(groups: Array, scores: Array) -> Array:
    """For each group that occurs, in ascending order, the index of its first best score."""
    best = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, groups, scores.astype(np.float64, copy=False))
    winners = np.flatnonzero(scores == best[groups])
    firsts = np.full(len(best), len(groups))
    np.minimum.at(firsts, groups[winners], winners)
    return firsts[firsts < len(groups)]
