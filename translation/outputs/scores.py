"""An output's stored scores, and their tests against another output's."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from translation.engine.metrics import significance
from translation.engine.metrics.bootstrap import Resampled
from translation.engine.metrics.scoring import score_outputs
from translation.engine.metrics.table import METRICS
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output, save_part
from workbench.core import store
from workbench.core.compute.arrays import Array

KIND = "set of scores"


class Column(NamedTuple):
    """A metric as the pages know it."""

    label: str
    lower_is_better: bool
    digits: int = 2  # decimals

    @property
    def sign(self) -> int:
        """Times this, a higher score is a better one."""
        return -1 if self.lower_is_better else 1

    def shown(self, score: float, signed: bool = False) -> str:
        return f"{score:{'+' if signed else ''}.{self.digits}f}"

    def shown_range(self, low: float, high: float) -> str:
        return f"{self.shown(low)}{' to ' if low < 0 else '–'}{self.shown(high)}"


class Score(NamedTuple):
    """One metric of one output."""

    figures: dict[str, Any]  # score, low, high and signature
    samples: Array  # the score of each resample
    sentences: Array  # the score of each sentence alone
    statistics: Array  # a row for each sentence, from which any subset can be scored

    def on(self, metric: str, rows: Array) -> float | None:
        """The score of the rows of a mask, if there are any."""
        return METRICS[metric].formula(self.statistics[rows].sum(axis=0).tolist()) if rows.any() else None

    def against(self, baseline: "Score") -> significance.Difference:
        own, other = (
            Resampled(each.figures["score"], each.samples, len(each.sentences)) for each in (self, baseline)
        )
        return significance.paired_bootstrap(own, other)


def columns(comparison: Comparison | None = None) -> dict[str, Column]:
    """By name: the metrics that a test set's outputs can have, or without one, those that we compute."""
    if comparison and not comparison.has_references:
        return {}
    return {name: Column(metric.label, metric.lower_is_better) for name, metric in METRICS.items()}


def scores_of(comparison: Comparison, output: Output) -> dict[str, Score]:
    """By metric: those that have been stored."""
    key = comparison.storage_key(output)
    folders = {name: output.folder / f"{name}-{key}" for name in columns(comparison)}
    return {name: _open(folder) for name, folder in folders.items() if folder.exists()}


@lru_cache(maxsize=1024)
def _open(folder: Path) -> Score:
    """Copies, because each memory map would hold a file open."""
    record, arrays = store.load(folder, KIND)
    return Score(record, **{name: array.copy() for name, array in arrays.items()})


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
        if other := rival.get(name):
            found[name]["against_baseline"] = paired_figures(own.against(other), known[name].lower_is_better)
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
