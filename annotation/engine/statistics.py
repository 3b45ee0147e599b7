"""The tests and intervals that human evaluations report."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95


class Agreement(NamedTuple):
    """Shares are in percent. Without two answers to compare, or with one possible answer, kappa is None."""

    kappa: float | None
    raw: float | None
    chance: float | None
    n: int  # pairs of answers compared

    @classmethod
    def of(cls, agreeing: int, pairs: int, chance: float) -> "Agreement":
        if not pairs:
            return cls(None, None, None, 0)
        raw = agreeing / pairs
        return cls((raw - chance) / (1 - chance) if chance < 1 else None, 100 * raw, 100 * chance, pairs)


class Split(NamedTuple):
    """How decisions fell between two options, ties aside. The share and its interval are the first's."""

    share: float | None
    low: float | None
    high: float | None
    p: float | None

    @classmethod
    def of(cls, first: int, second: int) -> "Split":
        if not first + second:
            return cls(None, None, None, None)
        return cls(100 * first / (first + second), *wilson_interval(first, second), sign_test(first, second))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided probability of a split this uneven between equal systems."""
    total, fewer = wins + losses, min(wins, losses)
    largest = math.lgamma(total + 1) - math.lgamma(fewer + 1) - math.lgamma(total - fewer + 1)
    counts = np.arange(fewer, 0, -1)
    tail = 1 + np.cumprod(counts / (total - counts + 1)).sum()  # in units of its largest term
    return min(1.0, 2 * math.exp(largest - total * math.log(2)) * float(tail))


def wilson_interval(wins: int, losses: int) -> tuple[float, float]:
    """Wilson's interval for the share of wins, in percent. Needs one decision or more."""
    total, z = wins + losses, NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre, radius = wins + z * z / 2, z * math.sqrt(wins * losses / total + z * z / 4)
    scale = 100 / (total + z * z)
    return max(0.0, (centre - radius) * scale), min(100.0, (centre + radius) * scale)
