"""Where an optimiser starts from in a round."""

from typing import NamedTuple

import numpy as np

from translation.engine.tuning.pool import Pool, normalized
from workbench.core.compute.arrays import Array

NOISE = 0.5  # of a random start, relative to the mean absolute weight
SHARE = 0.5  # of the sentences that a random start is optimised on


class Start(NamedTuple):
    weights: Array
    sentences: Array  # int64, sorted: the part of the pool to optimise on


def draw_starts(pool: Pool, weights: Array, restarts: int, random: np.random.Generator) -> list[Start]:
    """The present weights on all sentences, then random points near them, each on a random half.

    The optimum of one sample is a noisy spike. The mean of the optima of many samples lies in the middle of
    the good region, and so holds better on new text.
    """
    count = pool.sentence_count
    noise = NOISE * np.abs(weights).mean() * (pool.spreads > 0)
    starts = [Start(weights, np.arange(count))]
    for _ in range(restarts):
        sample = np.sort(random.choice(count, int(np.ceil(SHARE * count)), replace=False))
        starts.append(Start(normalized(random.normal(weights, noise)), sample))
    return starts
