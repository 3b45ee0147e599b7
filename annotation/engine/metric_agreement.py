"""How far a metric's sentence scores agree with people."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.engine.judgments import tally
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

    One verdict at least is not 0. The interval resamples sentences, whose judgments are not independent.
    """
    decided = verdicts != 0
    groups = np.unique(sentences[decided], return_inverse=True)[1]
    outcomes = (np.sign(own[decided]).astype(np.int64) * verdicts[decided] for own in gains)
    counts = np.hstack([tally(groups, own) for own in outcomes]).astype(float)
    sums = np.vstack([counts.sum(axis=0), bootstrap.resampled_sums(counts)])
    found = []
    for concordant, ties, discordant in np.split(sums.T, len(gains)):
        taus = (concordant - discordant) / (concordant + ties + discordant)
        totals = int(concordant[0]), int(discordant[0]), int(ties[0])
        found.append(Tau(*totals, float(taus[0]), *bootstrap.interval(taus[1:])))
    return found
