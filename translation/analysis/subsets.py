"""Scores of parts of a test set, from each sentence's stored statistics."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from translation.engine.analysis.words import LENGTHS
from translation.engine.metrics import bootstrap
from translation.outputs.scores import Score, paired_figures
from workbench.core.compute.arrays import Array

COMPARED = ("bleu", "chrf", "ter")
MIN_RESAMPLED = 20  # with fewer sentences, the bootstrap calls any change significant


def by_length(metric: str, score: Score, lengths: Array) -> list[float | None]:
    """The score of the sentences in each of LENGTHS."""
    from translation.engine.metrics.scoring import formula_of

    formula, buckets = formula_of(metric), LENGTHS.of(lengths)
    parts = (score.statistics[buckets == bucket] for bucket in range(len(LENGTHS.starts)))
    return [formula(part.sum(axis=0).tolist()) if len(part) else None for part in parts]


def compare_on(old: Mapping[str, Score], new: Mapping[str, Score], rows: Array) -> dict[str, Any]:
    """Two outputs' scores on the rows of a mask, with a paired test if there are enough of them."""
    from translation.engine.metrics.scoring import formula_of

    found: dict[str, Any] = {}
    for metric in (name for name in COMPARED if name in old and name in new):
        formula, parts = formula_of(metric), [own[metric].statistics[rows] for own in (old, new)]
        before, after = (formula(part.sum(axis=0).tolist()) for part in parts)
        found[metric] = {"old": before, "new": after, "difference": after - before, "test": None}
        if rows.sum() >= MIN_RESAMPLED:
            baseline, samples = (_resampled(metric, part.tobytes(), len(part)) for part in parts)
            test = bootstrap.compare(after, samples, before, baseline)
            found[metric]["test"] = paired_figures(metric, test)
    return found


@lru_cache(maxsize=32)
def _resampled(metric: str, statistics: bytes, sentences: int) -> Array:
    """Kept, because resampling takes longer than a page should."""
    from translation.engine.metrics.scoring import formula_of

    return bootstrap.resample(np.frombuffer(statistics).reshape(sentences, -1), formula_of(metric))
