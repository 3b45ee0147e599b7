"""Simultaneous perturbation stochastic approximation, in the variant of Lambert's aligner.

It walks in log(weight + OFFSET). A probe of one fixed size would wipe out the small weights and hardly move
the large ones, and the offset lets a weight reach 0 and leave it.

The algorithm is seeded and sees nothing but scores, so the evaluations made so far are its whole state:
`next_point` replays them. A run that is resumed therefore equals one that was never stopped.
"""

import math
import random
from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError

OFFSET = 0.2
PERTURBATION, FINE_PERTURBATION = 0.25, 0.08
MARGIN = 0.0004  # a smaller gain is not an improvement
TEMPERATURE = 0.005
SHORTEST_STEP, SHORT_STEP, LONGEST_STEP = 0.005, 0.1, 0.4
PATIENCE = 10  # iterations without a record before the search changes its ways
DECIMALS = 4


class Problem(NamedTuple):
    """Where to look for the highest score. Scores run from 0 to 1, and no weight is negative."""

    start: Sequence[float]
    lowest: Sequence[float]
    highest: float
    gain: float  # the length of a step per unit of gradient
    seed: int
    two_sided: bool


class Trial(NamedTuple):
    point: Array
    score: float


def next_point(problem: Problem, trials: Iterable[Trial]) -> Array:
    """The point to evaluate after these, which must be the ones that this function gave, in order."""
    walk = _Walk(problem).points()
    point = next(walk)
    for trial in trials:
        if not np.allclose(trial.point, point, rtol=0, atol=2 * 10**-DECIMALS):
            raise InputError(
                "The evaluations so far come from other settings or another version. Start again."
            )
        point = walk.send(trial.score)
    return point


class _Walk:
    """The search, as generators that yield weights and are sent their score. Its own points are logs."""

    here: Trial
    record: Trial

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.random = random.Random(problem.seed).random  # the one method whose stream Python keeps fixed
        self.k = 0  # sets the gains, and is wound back when the search stalls
        self.stalled = self.rejections = self.short_steps = 0
        self.fine = False

    def points(self) -> Generator[Array, float, None]:
        self.here = self.record = yield from self._evaluate(_logarithm(self.problem.start))
        while True:
            best = yield from self._iterate()
            self.k += 1
            self._watch_record(best)

    def _evaluate(self, point: Array) -> Generator[Array, float, Trial]:
        point = np.clip(point, _logarithm(self.problem.lowest), _logarithm(self.problem.highest))
        score = yield np.abs(np.exp(point) - OFFSET).round(DECIMALS)
        return Trial(point, score)

    def _iterate(self) -> Generator[Array, float, Trial]:
        """Probe a random direction, step along the gradient, and return the best point seen."""
        spread = (FINE_PERTURBATION if self.fine else PERTURBATION) / (self.k + 1) ** 0.101
        direction = self._direction()
        best = ahead = yield from self._evaluate(self.here.point + spread * direction)
        slope = (ahead.score - self.here.score) / spread
        if self.problem.two_sided:
            behind = yield from self._evaluate(self.here.point - spread * direction)
            slope, best = (ahead.score - behind.score) / (2 * spread), _better(ahead, behind)
        step = self.problem.gain / (self.k + 3) ** 0.602 * slope
        if not step or (self.k > len(direction) and not SHORTEST_STEP <= abs(step) <= LONGEST_STEP):
            self.here = _better(self.here, best)
            return best
        moved = yield from self._evaluate(self.here.point + step * direction)
        best = _better(moved, best)
        self._accept(moved, best)
        self.short_steps = self.short_steps + 1 if abs(step) < SHORT_STEP else 0
        if self.short_steps == 3:
            self.k = self.short_steps = 0
        return best

    def _direction(self) -> Array:
        """Each weight goes up or down. Once the search has stalled, it may also stay."""
        moves = (-1, 0, 1) if self.stalled >= PATIENCE else (-1, 1)
        while True:
            direction = np.array([moves[int(self.random() * len(moves))] for _ in self.problem.start])
            if direction.any():
                return direction

    def _accept(self, moved: Trial, best: Trial) -> None:
        """Take an improvement, or now and then a worse point, the more readily after many rejections."""
        loss = abs(moved.score - self.here.score) / max(abs(self.here.score), MARGIN)
        if best.score > self.here.score + MARGIN:
            self.here, self.rejections = best, 0
        elif not self.fine and self.random() < math.exp(-loss / (TEMPERATURE * (self.rejections + 1))):
            self.here, self.rejections = moved, 0
        else:
            self.rejections += 1

    def _watch_record(self, best: Trial) -> None:
        """Without a record, first lengthen the steps again; later go back to it and search finely."""
        self.stalled = 0 if best.score > self.record.score + MARGIN else self.stalled + 1
        self.record = _better(self.record, best)
        if self.stalled == PATIENCE:
            self.k = max(0, self.k - PATIENCE)
        elif self.stalled == 2 * PATIENCE:
            self.here, self.fine = self.record, True


def _logarithm(weights: ArrayLike) -> Array:
    return np.log(np.add(weights, OFFSET))


def _better(one: Trial, other: Trial) -> Trial:
    return other if other.score > one.score else one
