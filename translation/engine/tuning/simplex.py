"""Nelder and Mead's simplex on the BLEU of a reranked pool."""

from functools import partial

import numpy as np
from scipy.optimize import minimize

from translation.engine.tuning.pool import Pool
from translation.engine.tuning.starts import Start
from workbench.core.compute.arrays import Array
from workbench.core.compute.threads import run_together

EDGES = (0.3, 0.5)  # of the first simplex, relative to the largest weight
EVALUATIONS = 20  # for each free weight


def optimize(pool: Pool, starts: list[Start], random: np.random.Generator) -> list[Array]:
    """The weights that each start's simplex shrinks to."""
    seeds = random.spawn(len(starts))
    return run_together(*(partial(_descend, pool, *job) for job in zip(starts, seeds, strict=True)))


def _descend(pool: Pool, start: Start, random: np.random.Generator) -> Array:
    """Only ratios of weights matter, so the largest stays fixed, as do those of features that never vary."""
    free = pool.spreads > 0
    free[np.abs(start.weights).argmax()] = False
    if not free.any():
        return start.weights
    sample, weights = pool.select(start.sentences), start.weights.copy()

    def loss(point: Array) -> float:
        weights[free] = point
        return -sample.bleu(weights)

    first, size = weights[free], int(free.sum())
    edges = random.uniform(*EDGES, size) * random.choice((-1, 1), size) * np.abs(weights).max()
    simplex = np.vstack((first, first + np.diag(edges)))
    options = {"initial_simplex": simplex, "maxfev": EVALUATIONS * size, "xatol": 1e-3, "fatol": 1e-4}
    weights[free] = minimize(loss, first, method="Nelder-Mead", options=options).x
    return weights
