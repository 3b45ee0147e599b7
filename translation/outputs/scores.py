"""An output's scores and error classes, stored once for each form that its test set's outputs have had."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from django.urls import reverse

from translation.engine.metrics import bootstrap
from translation.engine.metrics.settings import ERROR_RATES, LABELS
from translation.outputs.comparison import Comparison
from translation.outputs.error_classes import classes_folder, store_classes
from translation.outputs.models import Output
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue
from workbench.jobs.models import ACTIVE, Job

KIND = "set of scores"
RESCORE = "translation.rescore"
CLASSES = "classes"
PARTS = ("bleu", "chrf", CLASSES, "nist", "wer", "per", "ter")  # the most wanted first


class Score(NamedTuple):
    figures: dict[str, Any]  # score, low, high and signature
    samples: Array  # the score of each resample
    sentences: Array  # the score of each sentence alone
    statistics: Array  # a row per sentence, from which any subset can be scored


def scores_of(comparison: Comparison, output: Output) -> dict[str, Score]:
    """By metric: those that have been stored for the present form."""
    folders = {name: _folder(comparison, output, name) for name in LABELS}
    return {name: _open(folder) for name, folder in folders.items() if folder.exists()}


def _folder(comparison: Comparison, output: Output, part: str) -> Path:
    if part == CLASSES:
        return classes_folder(comparison, output)
    return output.folder / f"{part}-{comparison.form.key}"


@lru_cache(maxsize=1024)
def _open(folder: Path) -> Score:
    """Copies, because each memory map would hold a file open."""
    record, arrays = store.load(folder, KIND)
    return Score(record, **{name: array.copy() for name, array in arrays.items()})


def store_part(comparison: Comparison, output: Output, part: str) -> None:
    """Store one of PARTS, unless it is there already."""
    from translation.engine.metrics.scoring import Scorer

    folder = _folder(comparison, output, part)
    if folder.exists():
        return
    if part == CLASSES:
        store_classes(comparison, output)
        return
    scorer = Scorer(comparison.reference_lines(), comparison.form.score_settings)
    measured = scorer.measure(comparison.lines(output), [part])[part]
    samples = bootstrap.resample(measured.statistics, measured.formula)
    low, high = bootstrap.interval(samples)
    record = {"score": measured.score, "low": low, "high": high, "signature": measured.signature}
    sentences = measured.sentence_scores().astype(np.float32)
    arrays = {"samples": samples, "sentences": sentences, "statistics": measured.statistics}
    store.save(folder, KIND, record, arrays)


def unscored(comparison: Comparison) -> list[tuple[Output, str]]:
    """The parts that finished outputs lack in the present form, in the order in which to make them."""
    wanted = ((output, part) for part in PARTS for output in comparison.finished)
    return [(output, part) for output, part in wanted if not _folder(comparison, output, part).exists()]


def rescoring(test_set: ParallelCorpus) -> Job | None:
    jobs = Job.objects.filter(project=test_set.project_id, kind=RESCORE, status__in=ACTIVE)
    return jobs.filter(arguments__test_set=test_set.key.hex).first()


def request_scores(test_set: ParallelCorpus) -> None:
    """Call after an output comes or goes, which may change the form of all the others."""
    if unscored(Comparison(test_set)) and not rescoring(test_set):
        url = reverse("translation:comparison", args=[test_set.project_id, test_set.pk])
        title = f"Score the outputs of {test_set}"
        arguments = {"test_set": test_set.key.hex}
        queue.enqueue(test_set.project, RESCORE, title, arguments=arguments, result_url=url)


def figures(comparison: Comparison, output: Output, baseline: Output | None = None) -> dict[str, Any]:
    """An output's scores by metric, as JSON, each with its paired test against any baseline."""
    rival = scores_of(comparison, baseline) if baseline and baseline != output else {}
    found = {}
    for name, own in scores_of(comparison, output).items():
        found[name] = dict(own.figures)
        if other := rival.get(name):
            test = bootstrap.compare(own.figures["score"], own.samples, other.figures["score"], other.samples)
            found[name]["against_baseline"] = paired_figures(name, test)
    return found


def paired_figures(metric: str, test: bootstrap.Difference) -> dict[str, Any]:
    return {**test._asdict(), "better": test.significant and (test.low < 0) == (metric in ERROR_RATES)}


def table_rows(comparison: Comparison, baseline: Output | None) -> Iterator[list[Any]]:
    """Every score of a test set, for a spreadsheet."""
    yield [
        "output",
        "metric",
        "score",
        "low",
        "high",
        "baseline",
        "difference",
        "p",
        "significant",
        "signature",
    ]
    for output in comparison.outputs:
        for name, own in figures(comparison, output, baseline).items():
            test = own.get("against_baseline")
            paired = [str(baseline), test["difference"], test["p"], test["significant"]] if test else [""] * 4
            yield [
                output.name,
                LABELS[name],
                own["score"],
                own["low"],
                own["high"],
                *paired,
                own["signature"],
            ]
