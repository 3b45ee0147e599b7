"""An output's stored scores, and their tests against another output's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from translation.engine.metrics import ranks, significance
from translation.engine.metrics.bootstrap import Resampled
from translation.engine.metrics.scoring import score_outputs
from translation.engine.metrics.table import METRICS
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output, SegmentScores, save_part
from workbench.core import store
from workbench.core.compute.arrays import Array

KIND = "set of scores"
SMALL_SCALE = 2  # uploaded scores that stay below this, as COMET's do, are shown with more decimals


class MetricColumn(NamedTuple):
    """A metric as the pages know it."""

    label: str
    lower_is_better: bool
    digits: int = 2  # decimals
    uploaded: bool = False  # another tool's segment scores

    @property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        return -1 if self.lower_is_better else 1

    def shown(self, score: float, signed: bool = False) -> str:
        return f"{score:{'+' if signed else ''}.{self.digits}f}"

    def shown_range(self, low: float, high: float) -> str:
        return f"{self.shown(low)}{' to ' if low < 0 else '–'}{self.shown(high)}"


@dataclass(frozen=True, eq=False)
class Score:
    """One of our own metrics, of one output."""

    metric: str
    figures: dict[str, Any]  # score, low, high and signature
    samples: Array  # the score of each resample
    sentences: Array  # the score of each sentence alone
    statistics: Array  # a row for each sentence, from which any subset can be scored

    def on(self, rows: Array) -> float | None:
        """The score of the rows of a mask, if there are any."""
        return (
            METRICS[self.metric].formula(self.statistics[rows].sum(axis=0).tolist()) if rows.any() else None
        )

    def resampled(self, rows: Array | None = None) -> Resampled:
        """Of the rows of a mask, or of all."""
        if rows is None or rows.all():
            return Resampled(self.figures["score"], self.samples, len(self.sentences))
        return _resampled(self, rows.tobytes())

    def against(self, baseline: "AnyScore") -> significance.Difference:
        assert isinstance(baseline, Score)
        return significance.paired_bootstrap(self.resampled(), baseline.resampled())


@lru_cache(maxsize=512)
def _resampled(score: Score, mask: bytes) -> Resampled:
    """Kept, because resampling many outputs takes longer than a page should."""
    return Resampled.of(score.statistics[np.frombuffer(mask, bool)], METRICS[score.metric].formula)


class UploadedScore:
    """Another tool's metric, of one output. Its score is the mean of the lines that have one."""

    def __init__(self, stored: SegmentScores) -> None:
        self.sentences, self._file = stored.values, stored.file

    @property
    def figures(self) -> dict[str, Any]:
        own = ranks.rank_by_segments([""], self.sentences[None]).standings[0]
        signature = f"the mean of {own.segments:,} scores in {self._file}"
        return {
            "score": own.score,
            "low": own.low,
            "high": own.high,
            "signature": signature,
            "lines_without": len(self.sentences) - own.segments,
        }

    def on(self, rows: Array) -> float | None:
        known = self.sentences[rows & ~np.isnan(self.sentences)]
        return float(known.mean()) if len(known) else None

    def against(self, baseline: "AnyScore") -> significance.Difference | None:
        return significance.signed_rank(self.sentences, baseline.sentences)


AnyScore = Score | UploadedScore


def columns(comparison: Comparison | None = None) -> dict[str, MetricColumn]:
    """By name: the metrics that a test set's outputs can have, or without one, those that we compute."""
    found = {name: MetricColumn(metric.label, metric.lower_is_better) for name, metric in METRICS.items()}
    if comparison is None:
        return found
    found = found if comparison.has_references else {}
    for name, by_output in comparison.uploaded.items():
        first = next(iter(by_output.values()))
        digits = 4 if np.nanmax(np.abs(first.values)) < SMALL_SCALE else 2
        found[name] = MetricColumn(name, first.lower_is_better, digits, uploaded=True)
    return found


def computed_scores(comparison: Comparison, output: Output) -> dict[str, Score]:
    """By metric: those of our own that have been stored."""
    folders = {name: part_folder(comparison, output, name) for name in METRICS if comparison.has_references}
    return {name: _open(name, folder) for name, folder in folders.items() if folder.exists()}


def scores_of(comparison: Comparison, output: Output) -> dict[str, AnyScore]:
    """By metric: our own, and then the uploaded ones."""
    uploaded = {
        name: UploadedScore(own[output.pk]) for name, own in comparison.uploaded.items() if output.pk in own
    }
    return {**computed_scores(comparison, output), **uploaded}


@lru_cache(maxsize=1024)
def _open(metric: str, folder: Path) -> Score:
    record, arrays = store.load(folder, KIND, mapped=False)
    return Score(metric, record, **arrays)


def part_folder(comparison: Comparison, output: Output, part: str) -> Path:
    return output.folder / f"{part}-{comparison.storage_key(output)}"


def store_scores(comparison: Comparison, outputs: Sequence[Output], metric: str) -> None:
    """Compute and store one metric of these outputs."""
    texts = [comparison.lines(output) for output in outputs]
    scored = score_outputs(texts, comparison.reference_lines(), comparison.score_settings, [metric])
    for output, measured in zip(outputs, (own[metric] for own in scored), strict=True):
        low, high = measured.interval
        record = {"score": measured.score, "low": low, "high": high, "signature": measured.signature}
        arrays = {
            "samples": measured.resampled.samples,
            "sentences": measured.sentence_scores().astype(np.float32),
            "statistics": measured.statistics,
        }
        save_part(part_folder(comparison, output, metric), KIND, record, arrays)


def figures(comparison: Comparison, output: Output, baseline: Output | None = None) -> dict[str, Any]:
    """An output's scores by metric, as JSON, each with its paired test against any baseline."""
    rival = scores_of(comparison, baseline) if baseline and baseline != output else {}
    found, known = {}, columns(comparison)
    for name, own in scores_of(comparison, output).items():
        found[name] = dict(own.figures)
        if name in rival and (test := own.against(rival[name])):
            found[name]["against_baseline"] = paired_figures(test, known[name].lower_is_better)
    return found


def paired_figures(test: significance.Difference, lower_is_better: bool) -> dict[str, Any]:
    return {**test._asdict(), "better": test.is_gain(lower_is_better)}


def table_rows(
    comparison: Comparison, outputs: Iterable[Output], baseline: Output | None
) -> Iterator[list[Any]]:
    """These outputs' scores, for a spreadsheet."""
    paired_names = ("difference", "p", "significant")
    yield ["output", "metric", "score", "low", "high", "baseline", *paired_names, "signature", "informed"]
    known = columns(comparison)
    for output in outputs:
        for name, own in figures(comparison, output, baseline).items():
            test = own.get("against_baseline")
            paired = [str(baseline), *(test[figure] for figure in paired_names)] if test else [""] * 4
            score = [own["score"], own["low"], own["high"]]
            yield [output.name, known[name].label, *score, *paired, own["signature"], bool(output.informed)]
