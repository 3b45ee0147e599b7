"""What a tuning run maximises. F is here; the translation engine supplies BLEU."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from alignment.engine.links import Links
from alignment.engine.scores import Matches, matches, score_links
from workbench.core.compute.arrays import Array

FEWEST_SENTENCES = 20  # that a bootstrap can speak for
RESAMPLES, RESAMPLING_SEED = 1000, 1


class Scored(NamedTuple):
    score: float  # from 0 to 100
    guide: float | None = None  # the same over all the text that was translated, the MERT set too


class Repeated(NamedTuple):
    scores: list[float]  # one for each seed
    resampled: Array  # their mean on each bootstrap resample of the sentences; empty if those are too few
    guides: Array | None = None  # likewise for the guide, if the objective has one


class Objective(Protocol):
    """It always gives the same links the same scores."""

    @property
    def inputs(self) -> Sequence[object]:
        """JSON with all else that its scores depend on."""

    def evaluate(self, links: Links) -> Scored: ...

    def repeat(self, links: Links, seeds: Sequence[int]) -> Repeated:
        """Score the links again with each of these seeds. All links get the same resamples."""


class FObjective:
    """F against gold links. It takes the links of the gold pairs, and involves no chance."""

    inputs: Sequence[object] = ({}, [])  # no system and no sets

    def __init__(self, gold: Links) -> None:
        self.gold = gold

    def evaluate(self, links: Links) -> Scored:
        return Scored(score_links(links, self.gold).f)

    def repeat(self, links: Links, seeds: Sequence[int]) -> Repeated:
        counts, pairs = matches(links, self.gold), len(self.gold)
        table, random = np.column_stack(counts), np.random.default_rng(RESAMPLING_SEED)
        draws = (random.integers(pairs, size=pairs) for _ in range(RESAMPLES * (pairs >= FEWEST_SENTENCES)))
        resampled = [Matches(*table[rows].T).scores().f for rows in draws]
        return Repeated([counts.scores().f], np.array(resampled))
