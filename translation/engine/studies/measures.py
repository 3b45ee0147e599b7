"""Scores over seeds, differences against their noise, and correlations."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from translation.engine.common_form import CommonForm
from translation.engine.metrics import bootstrap, significance
from translation.engine.metrics.scoring import Measurement, score_outputs
from translation.engine.studies.data import StepResults, StudyData
from translation.engine.studies.plan import Build
from workbench.core.formats.report_tables import Column, column

NOISE, BETTER, WORSE = "within noise", "better", "worse"
NOISE_RULE = (
    "A difference is within noise if its 95% interval holds zero, if the two ranges over seeds overlap, "
    f"or if the test set has fewer than {significance.MIN_SENTENCES} sentences. "
    f"Intervals come from {bootstrap.RESAMPLES:,} paired bootstrap resamples of the test sentences, "
    "applied to the mean over seeds. They are not corrected for the number of comparisons."
)


class Seeded:
    """One metric of a system that was tuned with several seeds."""

    def __init__(self, measured: Sequence[Measurement]) -> None:
        self.measured = measured
        self.scores = [own.score for own in measured]
        self.mean = fmean(self.scores)

    @property
    def range(self) -> list[float] | None:
        return [min(self.scores), max(self.scores)] if len(self.scores) > 1 else None

    @cached_property
    def samples(self) -> np.ndarray:
        """The mean over seeds of each resample's score."""
        return np.mean([own.resampled.samples for own in self.measured], axis=0)

    @property
    def resampled(self) -> bootstrap.Resampled:
        return bootstrap.Resampled(self.mean, self.samples, len(self.measured[0].statistics))

    @property
    def interval(self) -> list[float]:
        return list(bootstrap.interval(self.samples))


class Gap(NamedTuple):
    """The cells under `gap_columns`."""

    difference: float
    interval: list[float] | None
    p: float | None
    verdict: str


def gap_columns(group: str = "") -> list[Column]:
    return [
        column("Difference", 2, group, signed=True),
        column("95% interval", 2, group, span=True, signed=True),
        column("p", 3, group),
        column("Verdict", group=group),
    ]


def gap(own: Seeded, other: Seeded) -> Gap:
    """One system's score less another's. "Better" means higher."""
    found = resampled_gap(own.resampled, other.resampled)
    apart = min(own.scores) > max(other.scores) or max(own.scores) < min(other.scores)
    return found if apart else found._replace(verdict=NOISE)


def resampled_gap(own: bootstrap.Resampled, other: bootstrap.Resampled) -> Gap:
    """The same for figures that owe nothing to a seed."""
    test = significance.paired_bootstrap(own, other)
    verdict = NOISE if not test.significant else BETTER if test.difference > 0 else WORSE
    interval = None if test.low is None or test.high is None else [test.low, test.high]
    return Gap(test.difference, interval, test.p, verdict)


class StudyScorer:
    """Scores a study's outputs as their own pages do, and remembers each signature."""

    def __init__(self, data: StudyData, results: StepResults) -> None:
        self.data, self.results = data, results
        self.signatures: dict[tuple[str, str], str] = {}  # by set and metric

    def measure(
        self, steps: Sequence[Build], name: str, metrics: Sequence[str] = ("bleu",)
    ) -> Mapping[str, Seeded]:
        """The scores on one set of the steps that build one system with each seed."""
        built = [self.results.built(step) for step in steps]
        held_out = self.data.sets[name]
        language = self.data.target.language
        form = CommonForm.of(
            held_out.references, language, held_out.tokenized, held_out.lowercased, held_out.tokeniser
        )
        references = [form.lines(*form.reference(lines)) for lines in held_out.references]
        outputs = [form.lines(own.outputs[name], tokenized=True) for own in built]
        measured = score_outputs(outputs, references, form.score_settings, metrics)
        self.signatures |= {(name, metric): measured[0][metric].signature for metric in metrics}
        return {metric: Seeded([own[metric] for own in measured]) for metric in metrics}


def correlation(xs: Sequence[float], ys: Sequence[float]) -> tuple[float | None, list[float] | None]:
    """Pearson's r and Fisher's 95% interval, each where there are enough points and both vary."""
    if len(xs) < 3 or math.isclose(min(xs), max(xs)) or math.isclose(min(ys), max(ys)):
        return None, None
    r = float(np.corrcoef(xs, ys)[0, 1])
    if len(xs) == 3:
        return r, None
    centre = math.atanh(max(-1 + 1e-12, min(r, 1 - 1e-12)))
    margin = NormalDist().inv_cdf(0.975) / math.sqrt(len(xs) - 3)
    return r, [math.tanh(centre - margin), math.tanh(centre + margin)]
