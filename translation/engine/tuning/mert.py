"""Minimum error rate training on a pool: line searches from several starts, averaged."""

from functools import partial

import numpy as np

from translation.engine.tuning.line_search import LineSearch, SortedDirection
from translation.engine.tuning.pool import Pool, normalized
from translation.engine.tuning.starts import Start
from workbench.core.compute.arrays import Array
from workbench.core.compute.threads import run_together

REACH = 0.1  # of one step, where the absolute weights sum to 1: n-best lists mislead far from home
SWEEPS = 2  # most passes over the directions
GAIN = 1e-4  # in BLEU, that a pass must make for another to follow


def optimize(pool: Pool, starts: list[Start], random: np.random.Generator) -> list[Array]:
    """The weights that each start climbs to."""
    directions = run_together(
        *(partial(SortedDirection.along, pool, vector) for vector in _vectors(pool, random))
    )
    seeds = random.spawn(len(starts))
    return run_together(*(partial(_climb, pool, directions, *job) for job in zip(starts, seeds, strict=True)))


def _vectors(pool: Pool, random: np.random.Generator) -> list[Array]:
    """The axis of each feature that varies, and as many random directions, which cross ridges."""
    varying = pool.spreads > 0
    scales = np.divide(1, pool.spreads, where=varying, out=np.zeros(len(varying)))
    axes = list(np.eye(len(varying))[varying])
    return axes + [normalized(random.normal(size=len(scales)) * scales) for _ in axes]


def _climb(pool: Pool, directions: list[SortedDirection], start: Start, random: np.random.Generator) -> Array:
    search = LineSearch(pool, start.sentences, start.weights)
    best = 0.0
    for _ in range(SWEEPS):
        before = best
        for number in random.permutation(len(directions)):
            distance, score = search.best_step(directions[number], REACH)
            if score > best:
                search.move(directions[number], distance)
                best = score
        if best - before < GAIN:
            break
    return search.weights
