"""A search over a few settings whose scores are noisy: a Gaussian process, and its upper confidence bound.

One BLEU evaluation is noisier than the gains to be had. A smooth surface through all the evaluations lets
each borrow from its neighbours (Rasmussen and Williams 2006, chapter 2). Points are rows of values in
the units of each setting's `step`. The search depends on the seed and the evaluations so far alone.
"""

from itertools import product

import numpy as np

from workbench.core.compute.arrays import Array

LENGTH = 3.0  # steps over which the surface may turn
SPREAD_POINTS = 10  # that cover the ranges evenly, before the surface leads
CANDIDATES = 2000  # random points among which the next is chosen
OPTIMISM = 1.0  # standard deviations that a point gets for being unknown
# The surface's standard deviation, in units of the scores' own, and the noise's, in units of the surface's.
SIGNALS, NOISES = (0.35, 0.5, 0.7, 1.0, 1.5, 2.5), (0.03, 0.1, 0.25, 0.5, 1.0, 2.0)


class Surface:
    """The smooth function that best explains some scores."""

    def __init__(self, points: Array, scores: Array) -> None:
        self.points, self.mean, self.scale = points, scores.mean(), scores.std() or 1.0
        self.standardised = (scores - self.mean) / self.scale
        self.signal, noise = max(product(SIGNALS, NOISES), key=lambda both: self._log_likelihood(*both))
        self.inverse = np.linalg.inv(self._covariance(self.signal, noise))

    def _covariance(self, signal: float, noise: float) -> Array:
        return signal**2 * (_likeness(self.points, self.points) + noise**2 * np.eye(len(self.points)))

    def _log_likelihood(self, signal: float, noise: float) -> float:
        covariance = self._covariance(signal, noise)
        misfit = self.standardised @ np.linalg.solve(covariance, self.standardised)
        return float(-misfit - np.linalg.slogdet(covariance)[1]) / 2

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The expected score at each point, and the standard deviation of that expectation."""
        shared = self.signal**2 * _likeness(points, self.points)
        influence = shared @ self.inverse  # [point, evaluation]
        variance = np.maximum(self.signal**2 - (influence * shared).sum(axis=1), 0)
        return self.mean + self.scale * influence @ self.standardised, self.scale * np.sqrt(variance)


def next_point(low: Array, high: Array, points: Array, scores: Array, seed: int) -> Array:
    """The point to evaluate after these, of which the first is the start."""
    if len(points) <= SPREAD_POINTS:
        return low + (high - low) * _latin_hypercube(len(low), seed)[len(points) - 1]
    random = np.random.default_rng([seed, len(points)])
    candidates = random.uniform(low, high, (CANDIDATES, len(low)))
    expected, doubt = Surface(points, scores).predict(candidates)
    return candidates[np.argmax(expected + OPTIMISM * doubt)]


def _likeness(one: Array, other: Array) -> Array:
    """[one, other]: 1 for equal points, and towards 0 for distant ones."""
    squared_distances = ((one[:, None] - other[None]) ** 2).sum(axis=2)
    return np.exp(-squared_distances / (2 * LENGTH**2))


def _latin_hypercube(dimensions: int, seed: int) -> Array:
    """[point, dimension] from 0 to 1, where each dimension takes each of evenly spaced values once."""
    values = np.tile((np.arange(SPREAD_POINTS) + 0.5) / SPREAD_POINTS, (dimensions, 1))
    return np.random.default_rng(seed).permuted(values, axis=1).T
