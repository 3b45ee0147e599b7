"""Scores of parts of a test set, from each sentence's stored statistics."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from translation.engine.analysis.words import LENGTHS
from translation.engine.metrics.bootstrap import Resampled
from translation.engine.metrics.significance import paired_bootstrap
from translation.engine.metrics.table import METRICS
from translation.outputs.scores import Score, paired_figures
from workbench.core.compute.arrays import Array

COMPARED = ("bleu", "chrf", "ter")


def by_length(metric: str, score: Score, lengths: Array) -> list[float | None]:
    """The score of the sentences in each of LENGTHS."""
    buckets = LENGTHS.of(lengths)
    return [score.on(metric, buckets == bucket) for bucket in range(len(LENGTHS.starts))]


def compare_on(old: Mapping[str, Score], new: Mapping[str, Score], rows: Array) -> dict[str, Any]:
    """Two outputs' scores on the rows of a mask. `test` is None if they are too few for one."""
    found: dict[str, Any] = {}
    for metric in (name for name in COMPARED if name in old and name in new):
        parts = (own[metric].statistics[rows] for own in (old, new))
        before, after = (_resampled(metric, part.tobytes(), len(part)) for part in parts)
        test = paired_bootstrap(after, before)
        found[metric] = {
            "old": before.score,
            "new": after.score,
            "difference": test.difference,
            "test": None if test.p is None else paired_figures(test, METRICS[metric].lower_is_better),
        }
    return found


@lru_cache(maxsize=32)
def _resampled(metric: str, statistics: bytes, sentences: int) -> Resampled:
    """Kept, because resampling takes longer than a page should."""
    return Resampled.of(np.frombuffer(statistics).reshape(sentences, -1), METRICS[metric].formula)
