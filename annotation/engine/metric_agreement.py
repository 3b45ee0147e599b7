"""How far a metric's sentence scores agree with people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.metrics import bootstrap
from workbench.core.compute.arrays import Array


class Tau(NamedTuple):
    """WMT14's Kendall's tau: judges' ties stay out, and a metric's ties count only in the denominator."""

    concordant: int
    discordant: int
    ties: int
    tau: float
    low: float
    high: float


def kendall_taus(sentences: Array, verdicts: Array, gains: Sequence[Array]) -> list[Tau]:
    """From each judgment's sentence, its verdict of 1, 0 or -1, and each metric's lead for the same side.

    A lead is NaN where the metric has no score. Each metric has a lead for some verdict that is not 0.
    The interval resamples sentences, whose judgments are not independent.
    """
    decided = verdicts != 0
    groups = np.unique(sentences[decided], return_inverse=True)[1]
    outcomes = (np.sign(own[decided]) * verdicts[decided] for own in gains)
    columns = [np.bincount(groups, own == outcome) for own in outcomes for outcome in (1, 0, -1)]
    counts = np.column_stack(
        columns
    )  # a row for each sentence: each metric's agreements, ties, disagreements
    sums = np.vstack([counts.sum(axis=0), bootstrap.resampled_sums(counts)])
    found = []
    for concordant, ties, discordant in np.split(sums.T, len(gains)):
        judged = concordant + ties + discordant
        taus = (concordant - discordant)[judged > 0] / judged[judged > 0]
        totals = int(concordant[0]), int(discordant[0]), int(ties[0])
        found.append(Tau(*totals, float(taus[0]), *bootstrap.interval(taus[1:])))
    return found
