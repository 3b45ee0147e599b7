"""What pairwise judgments say about the systems: wins per pair, side bias and a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.engine.groups import group_members, ungroup
from annotation.engine.judgments import (
    EQUAL,
    FIRST,
    Judgments,
    between_judges,
    majority,
    tally,
    within_judges,
)
from annotation.engine.statistics import CONFIDENCE, Agreement, Split
from translation.engine.metrics.significance import MIN_SENTENCES
from workbench.core.compute.arrays import Array

RESAMPLES = 1000
BLOCKS = 1000
SEED = 1
UNDEFINED = Agreement.of(0, 0, 0)


class Wins(NamedTuple):
    """Two systems. Each sentence counts once, by its majority verdict, except in the `votes`."""

    first: str
    second: str
    first_better: int
    second_better: int
    equal: int  # as people judged
    identical: int
    equal_with_identical: int
    split: Split
    first_votes: int
    equal_votes: int
    second_votes: int


class ScreenVerdicts(NamedTuple):
    """The verdicts whose sides on the screen are known."""

    left: int
    equal: int
    right: int
    split: Split


class Rank(NamedTuple):
    system: str
    expected_wins: float  # in percent
    rank: int
    best_rank: int
    worst_rank: int


class PairwiseJudge(NamedTuple):
    name: str
    judgments: int
    ties: float  # in percent
    consistency: Agreement
    sides: ScreenVerdicts


@dataclass(frozen=True)
class PairwiseResults:
    judgments: int
    sentences: int
    between: Agreement
    within: Agreement
    sides: ScreenVerdicts
    wins: list[Wins]
    ranking: list[Rank]
    judges: list[PairwiseJudge]
    groups: int  # names that were read as several systems with identical output


def summarize(judgments: Judgments, grouped: bool = False) -> PairwiseResults:
    """With `grouped`, `A+B` is one name for agreement, and stands for each of its systems in the wins."""
    members = group_members(judgments) if grouped else {}
    single = ungroup(judgments, members)
    counted = judgments.counted
    within, consistency = within_judges(judgments)
    known = counted.take(counted.left != 0)
    sides = tally(known.judge, known.verdict * known.left, len(judgments.judges))
    judges = [
        PairwiseJudge(
            name, sum(votes), 100 * votes[1] / sum(votes), consistency.get(name, UNDEFINED), _sides(shown)
        )
        for name, votes, shown in zip(
            judgments.judges, tally(counted.judge, counted.verdict, len(sides)).tolist(), sides, strict=True
        )
        if sum(votes)
    ]
    return PairwiseResults(
        judgments=len(counted),
        sentences=len(np.unique(counted.sentence)),
        between=between_judges(judgments),
        within=within,
        sides=_sides(sides.sum(axis=0)),
        wins=wins_per_pair(single),
        ranking=expected_wins(single),
        judges=judges,
        groups=len(members),
    )


def _sides(votes: Array) -> ScreenVerdicts:
    left, equal, right = votes.tolist()
    return ScreenVerdicts(left, equal, right, Split.of(left, right))


def wins_per_pair(judgments: Judgments) -> list[Wins]:
    """A row for each two systems that met."""
    rows = judgments.take(~judgments.repeat)
    pairs, pair = np.unique(rows.pair, return_inverse=True)
    judged = ~rows.identical
    pair_of_item = pair[np.unique(rows.item, return_index=True)[1]]
    votes = tally(rows.item[judged], rows.verdict[judged], len(pair_of_item))
    seen = votes.any(axis=1)
    table = np.column_stack(
        [
            *np.divmod(pairs, len(rows.systems)),
            tally(pair_of_item[seen], majority(votes[seen]), len(pairs)),
            np.bincount(pair_of_item[~seen], minlength=len(pairs)),
            tally(pair[judged], rows.verdict[judged], len(pairs)),
        ]
    )
    names = rows.systems
    return [
        Wins(names[one], names[other], won, lost, equal, same, equal + same, Split.of(won, lost), *cast)
        for one, other, won, equal, lost, same, *cast in table.tolist()
    ]


def sentences_with(judgments: Judgments, first: str, second: str, verdict: int | None) -> list[int]:
    """The sentences with this majority verdict on two systems, or for None those with identical outputs."""
    one, other = judgments.systems.index(first), judgments.systems.index(second)
    pair = judgments.take((judgments.first == min(one, other)) & (judgments.second == max(one, other)))
    sentences, rows = np.unique(pair.counted.sentence, return_inverse=True)
    if verdict is None:
        return np.setdiff1d(pair.sentence[pair.identical], sentences).tolist()
    return sentences[majority(tally(rows, pair.counted.verdict)) == verdict * np.sign(other - one)].tolist()


def expected_wins(judgments: Judgments) -> list[Rank]:
    """The systems that won or lost a judgment, best first, with the ranks that most resamples give them.

    Judgments of one sentence are not independent, so whole sentences are resampled. They are dealt at random
    into blocks first, which bounds the work. With too few for a bootstrap, any system could have any rank.
    """
    decided = judgments.counted.take(judgments.counted.verdict != EQUAL)
    if not len(decided):
        return []
    random = np.random.default_rng(SEED)
    sentences, sentence = np.unique(decided.sentence, return_inverse=True)
    blocks = min(BLOCKS, len(sentences))
    block = random.permutation(len(sentences))[sentence] % blocks
    pairs, pair = np.unique(decided.pair, return_inverse=True)
    cells = (2 * block + (decided.verdict != FIRST)) * len(pairs) + pair
    counts = np.bincount(cells, minlength=blocks * 2 * len(pairs)).reshape(blocks, -1).astype(float)
    drawn = random.integers(blocks, size=(RESAMPLES, blocks))
    draws = np.vstack([np.ones(blocks), *(np.bincount(row, minlength=blocks) for row in drawn)])
    systems, opponents = np.unique(
        np.concatenate(np.divmod(pairs, len(decided.systems))), return_inverse=True
    )
    scores = _mean_shares(draws @ counts, np.eye(len(systems))[opponents]).round(12)
    ranks = 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2)
    tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    best, worst = np.quantile(ranks[1:], tails, axis=0, method="nearest")
    if len(sentences) < MIN_SENTENCES:
        best, worst = np.ones_like(best), np.full_like(worst, len(systems))
    table = np.column_stack([ranks[0], np.minimum(best, ranks[0]), np.maximum(worst, ranks[0])])
    return [
        Rank(decided.systems[systems[place]], 100 * float(scores[0, place]), *table[place].tolist())
        for place in np.argsort(ranks[0], kind="stable")
    ]


def clusters(ranking: Sequence[Rank]) -> list[int]:
    """Each system's cluster, from 1. One ends where all ranges so far lie above all later ones."""
    found = [1] if ranking else []
    for place in range(1, len(ranking)):
        worst_above = max(row.worst_rank for row in ranking[:place])
        found.append(found[-1] + (worst_above < min(row.best_rank for row in ranking[place:])))
    return found


def _mean_shares(wins: Array, winner: Array) -> Array:
    """Each system's mean share of wins, for each row of `wins`. One that met nobody gets a half.

    A row holds the first system's wins in each pair, and then the second's. `winner` marks whose each is.
    """
    decisions = wins + np.roll(wins, wins.shape[1] // 2, axis=1)
    met = (decisions > 0) @ winner
    return np.where(met > 0, wins / np.maximum(decisions, 1) @ winner / np.maximum(met, 1), 0.5)
