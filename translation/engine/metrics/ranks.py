"""A ranking of systems as WMT gives it: a range of ranks for each, and clusters that the tests keep apart.

Metrics and people's scores are ranked by the same code. A corpus metric goes to `rank_by_resamples`.
Scores of segments, from judges or from a tool such as COMET, go to `rank_by_segments`.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from translation.engine.metrics import bootstrap
from translation.engine.metrics.significance import (
    DECIMALS,
    LEVEL,
    MIN_SENTENCES,
    is_significant,
    paired_bootstrap,
    signed_rank_p,
)
from workbench.core.compute.arrays import Array


class RankedSystem(NamedTuple):
    system: int  # its position among the scores that were given
    rank: tuple[int, int]  # the best and the worst that the tests allow
    cluster: int  # from 1


class Standing(NamedTuple):
    system: str
    score: float  # the mean of its segments
    low: float | None  # Student's interval for that mean, which needs two segments
    high: float | None
    rank: tuple[int, int]
    cluster: int
    segments: int
    domains: dict[str, float]  # the mean in each domain where it has a score
    mean_of_domains: float | None


class Duel(NamedTuple):
    """Two systems on the segments that both have a score for."""

    first: str  # the one with the better overall score
    second: str
    segments: int
    difference: float | None  # the first's mean less the second's, on those segments
    p: float | None  # None if the segments are too few for a bootstrap
    significant: bool


class SegmentRanking(NamedTuple):
    standings: list[Standing]  # best first. A system without any score is left out
    head_to_head: list[Duel]


def best_first(scores: Array, higher_is_better: bool) -> Array:
    """The systems' positions in order of merit. Equal ones keep their order."""
    return np.argsort(np.round(-scores if higher_is_better else scores, DECIMALS), kind="stable")


def places(scores: Array, differ: Array, higher_is_better: bool) -> list[RankedSystem]:
    """Each system's ranks and cluster, best first.

    `differ[a, b]` says whether a test tells systems `a` and `b` apart, and is symmetric. A system's rank runs
    from 1 + the systems significantly above it, to the number of systems less those significantly below it.
    A cluster ends where every system so far differs from every later one.
    """
    order = best_first(scores, higher_is_better)
    beats = np.triu(differ[np.ix_(order, order)], 1)  # beats[a, b]: place a is significantly above place b
    found, cluster = [], 1
    for place, system in enumerate(order.tolist()):
        above, below = int(beats[:, place].sum()), int(beats[place].sum())
        found.append(RankedSystem(system, (1 + above, len(order) - below), cluster))
        cluster += bool(beats[: place + 1, place + 1 :].all())
    return found


def rank_by_segments(
    systems: Sequence[str], scores: Array, higher_is_better: bool = True, domains: Sequence[str] = ()
) -> SegmentRanking:
    """Rank systems by their mean score, with Wilcoxon's signed-rank test between each two.

    `scores` has a row for each system and a column for each segment, with NaN where there is no score.
    `domains`, if given, names each segment's domain.
    """
    scored = np.flatnonzero(~np.isnan(scores).all(axis=1))
    if not len(scored):
        return SegmentRanking([], [])
    scored = scored[best_first(np.nanmean(scores[scored], axis=1), higher_is_better)]
    names, scores = [systems[row] for row in scored.tolist()], scores[scored]

    duels, differ = [], np.zeros((len(names), len(names)), bool)
    for first, second in combinations(range(len(names)), 2):
        duels.append(_duel(names[first], names[second], scores[first] - scores[second]))
        differ[first, second] = differ[second, first] = duels[-1].significant

    labels = np.array(domains, str)
    in_domain = {domain: labels == domain for domain in sorted(set(domains) - {""})}
    standings = [
        _standing(names[place.system], scores[place.system], place, in_domain)
        for place in places(np.nanmean(scores, axis=1), differ, higher_is_better)
    ]
    return SegmentRanking(standings, duels)


def rank_by_resamples(
    systems: Sequence[str],
    resampled: Sequence[bootstrap.Resampled],
    higher_is_better: bool,
    by_domain: Sequence[dict[str, float]],
) -> SegmentRanking:
    """Rank systems by a corpus metric such as BLEU, with the paired bootstrap between each two.

    The standings then hold corpus scores and bootstrap intervals. `by_domain` has each system's scores there.
    """
    scores, segments = np.array([own.score for own in resampled]), resampled[0].sentences
    duels, differ = [], np.zeros((len(systems), len(systems)), bool)
    for first, second in combinations(best_first(scores, higher_is_better).tolist(), 2):
        test = paired_bootstrap(resampled[first], resampled[second])
        duels.append(
            Duel(systems[first], systems[second], segments, test.difference, test.p, test.significant)
        )
        differ[first, second] = differ[second, first] = test.significant
    standings = []
    for system, rank, cluster in places(scores, differ, higher_is_better):
        own, domains = resampled[system], by_domain[system]
        low, high = bootstrap.interval(own.samples) if segments >= MIN_SENTENCES else (None, None)
        mean = float(np.mean(list(domains.values()))) if domains else None
        standings.append(
            Standing(systems[system], own.score, low, high, rank, cluster, segments, domains, mean)
        )
    return SegmentRanking(standings, duels)


def _duel(first: str, second: str, differences: Array) -> Duel:
    shared = differences[~np.isnan(differences)]
    p = signed_rank_p(shared)
    return Duel(
        first, second, len(shared), float(shared.mean()) if len(shared) else None, p, is_significant(p)
    )


def _standing(system: str, scores: Array, place: RankedSystem, in_domain: dict[str, Array]) -> Standing:
    known = ~np.isnan(scores)
    own = scores[known]
    mean, margin = float(own.mean()), _margin(own)
    domains = {
        domain: float(scores[known & segments].mean())
        for domain, segments in in_domain.items()
        if (known & segments).any()
    }
    return Standing(
        system=system,
        score=mean,
        low=None if margin is None else mean - margin,
        high=None if margin is None else mean + margin,
        rank=place.rank,
        cluster=place.cluster,
        segments=len(own),
        domains=domains,
        mean_of_domains=float(np.mean(list(domains.values()))) if domains else None,
    )


def _margin(scores: Array) -> float | None:
    """Half the width of Student's interval for the mean."""
    from scipy.special import stdtrit  # slow to import, and corpus metrics never need it

    if len(scores) < 2:
        return None
    return float(stdtrit(len(scores) - 1, 1 - LEVEL / 2) * scores.std(ddof=1) / np.sqrt(len(scores)))
