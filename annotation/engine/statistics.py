"""The tests and intervals that human evaluations report."""

from typing import NamedTuple

from translation.engine.metrics.significance import LEVEL, sign_test

CONFIDENCE = 1 - LEVEL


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


def wilson_interval(wins: int, losses: int) -> tuple[float, float]:
    """Wilson's interval for the share of wins, in percent. Needs one decision or more."""
    from scipy.stats import binomtest  # slow to load, and only pairwise judgments need it

    decisions = wins + losses
    # The interval does not depend on the share that is tested, and testing the observed one costs least.
    low, high = binomtest(wins, decisions, wins / decisions).proportion_ci(CONFIDENCE, method="wilson")
    return 100 * float(low), 100 * float(high)
