"""Scoring outputs against references. The command, the jobs, the studies and the library all come here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from translation.engine.metrics import bootstrap
from translation.engine.metrics.metric import Lines, Metric
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.metrics.table import METRICS
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.progress import stage, tracked
from workbench.core.text import require_parallel

CHUNK = 2000  # lines whose references are indexed at a time, which bounds the memory


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """One metric of one output."""

    statistics: Array  # float64, a row for each sentence
    formula: bootstrap.Formula
    signature: str

    def __repr__(self) -> str:
        return f"Measurement(score={self.score:.4f}, signature={self.signature!r})"

    @cached_property
    def score(self) -> float:
        return self.formula(self.statistics.sum(axis=0).tolist())

    @cached_property
    def resampled(self) -> bootstrap.Resampled:
        """For `significance.paired_bootstrap`."""
        return bootstrap.Resampled.of(self.statistics, self.formula)

    @property
    def interval(self) -> tuple[float, float]:
        """The score's 95% interval."""
        return bootstrap.interval(self.resampled.samples)

    def sentence_scores(self) -> Array:
        return np.array([self.formula(row) for row in self.statistics.tolist()])


def score_outputs(
    outputs: Sequence[Lines],
    references: Sequence[Lines],
    settings: ScoreSettings | None = None,
    metrics: Iterable[str] | None = None,
) -> list[dict[str, Measurement]]:
    """Each output's measurements, by the metric's name. Several outputs share the work on the references.

    `outputs` and `references` each hold one or more texts, all with the same number of lines. By default the
    text is raw, case counts, the references' script decides the tokeniser, and every metric is computed.
    """
    names = list(METRICS if metrics is None else metrics)
    _check(outputs, references, names)
    settings = (settings or ScoreSettings()).settled(references)
    measured: list[dict[str, Measurement]] = [{} for _ in outputs]
    for name in names:
        metric = METRICS[name]
        with stage(f"Scoring {metric.label}", 1 / len(names)):
            tables = _statistics(metric, outputs, references, settings)
        signature = metric(references, settings).signature
        for own, table in zip(measured, tables, strict=True):
            own[name] = Measurement(table, metric.formula, signature)
    return measured


def _check(outputs: Sequence[Lines], references: Sequence[Lines], names: Sequence[str]) -> None:
    if unknown := [name for name in names if name not in METRICS]:
        raise InputError(f"There is no metric {unknown[0]!r}. The metrics are {', '.join(METRICS)}.")
    if not references or not len(references[0]):
        raise InputError("Scores need a reference, with one line or more.")
    texts = {"reference": references, "output": outputs}
    require_parallel(
        [(f"{kind} {number}", len(lines)) for kind in texts for number, lines in enumerate(texts[kind], 1)]
    )


def _statistics(
    metric: type[Metric], outputs: Sequence[Lines], references: Sequence[Lines], settings: ScoreSettings
) -> list[Array]:
    count = len(references[0])
    size = count if metric.needs_whole_set else CHUNK
    parts: list[list[Array]] = [[] for _ in outputs]
    for start in tracked(range(0, count, size)):
        rows = slice(start, start + size)
        prepared = metric([lines[rows] for lines in references], settings)
        for own, lines in tracked(list(zip(parts, outputs, strict=True))):
            own.append(prepared.statistics(lines[rows]))
    return [np.concatenate(own, dtype=np.float64) for own in parts]


class Scorer:
    """Holds references and settings, for a caller that gets its outputs one at a time."""

    def __init__(self, references: Sequence[Lines], settings: ScoreSettings) -> None:
        self.references, self.settings = references, settings

    def measure(self, output: Lines, metrics: Iterable[str] | None = None) -> dict[str, Measurement]:
        return score_outputs([output], self.references, self.settings, metrics)[0]
