"""Scores of parts of a test set, from each sentence's stored statistics."""

from collections.abc import Mapping
from typing import Any

from translation.engine.analysis.words import LENGTHS
from translation.engine.metrics.significance import paired_bootstrap
from translation.engine.metrics.table import METRICS
from translation.outputs.scores import AnyScore, Score, paired_figures
from workbench.core.compute.arrays import Array

COMPARED = ("bleu", "chrf", "ter")


def by_length(score: AnyScore, lengths: Array) -> list[float | None]:
    """The score of the sentences in each of LENGTHS."""
    buckets = LENGTHS.of(lengths)
    return [score.on(buckets == bucket) for bucket in range(len(LENGTHS.starts))]


def compare_on(old: Mapping[str, AnyScore], new: Mapping[str, AnyScore], rows: Array) -> dict[str, Any]:
    """Two outputs' scores on the rows of a mask. `test` is None if they are too few for one."""
    found: dict[str, Any] = {}
    for metric in (name for name in COMPARED if name in old and name in new):
        before, after = (
            score.resampled(rows) for score in (old[metric], new[metric]) if isinstance(score, Score)
        )
        test = paired_bootstrap(after, before)
        found[metric] = {
            "old": before.score,
            "new": after.score,
            "difference": test.difference,
            "test": None if test.p is None else paired_figures(test, METRICS[metric].lower_is_better),
        }
    return found
