"""An output's scores, stored once for each form that its test set's outputs have had."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from django.urls import reverse

from translation.comparison import Comparison
from translation.engine.metrics import bootstrap
from translation.engine.metrics.settings import ERROR_RATES, LABELS
from translation.models import Output
from workbench.core import store
from workbench.core.arrays import Array
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue
from workbench.jobs.models import ACTIVE, Job

KIND = "set of scores"
RESCORE = "translation.rescore"


class Score(NamedTuple):
    figures: dict[str, Any]  # score, low, high and signature
    samples: Array  # the score of each resample
    sentences: Array  # the score of each sentence alone


def scores_of(comparison: Comparison, output: Output) -> dict[str, Score]:
    """By metric. Empty until a job has scored the output in the present form."""
    folder = _folder(comparison, output)
    return _open(folder) if folder.exists() else {}


def _folder(comparison: Comparison, output: Output) -> Path:
    return output.folder / f"scores-{comparison.form.key}"


@lru_cache(maxsize=1024)
def _open(folder: Path) -> dict[str, Score]:
    """Copies, because each memory map would hold a file open."""
    record, arrays = store.load(folder, KIND)
    samples, sentences = arrays["samples"].copy(), arrays["sentences"].copy()
    return {name: Score(record[name], samples[row], sentences[row]) for row, name in enumerate(record)}


def store_scores(comparison: Comparison, output: Output) -> None:
    from translation.engine.metrics.scoring import Scorer

    if scores_of(comparison, output):
        return
    scorer = Scorer(comparison.reference_lines(), comparison.form.score_settings)
    record, samples, sentences = {}, [], []
    for name, measured in scorer.measure(comparison.lines(output)).items():
        samples.append(bootstrap.resample(measured.statistics, measured.formula))
        sentences.append(measured.sentence_scores())
        low, high = bootstrap.interval(samples[-1])
        record[name] = {"score": measured.score, "low": low, "high": high, "signature": measured.signature}
    arrays = {"samples": np.array(samples), "sentences": np.array(sentences, np.float32)}
    store.save(_folder(comparison, output), KIND, record, arrays)


def unscored(comparison: Comparison) -> list[Output]:
    """The finished outputs whose scores are of an earlier form."""
    return [output for output in comparison.finished if not scores_of(comparison, output)]


def rescoring(test_set: ParallelCorpus) -> Job | None:
    jobs = Job.objects.filter(project=test_set.project_id, kind=RESCORE, status__in=ACTIVE)
    return jobs.filter(arguments__test_set=test_set.key.hex).first()


def request_scores(test_set: ParallelCorpus) -> None:
    """Call after an output comes or goes, which may change the form of all the others."""
    if unscored(Comparison(test_set)) and not rescoring(test_set):
        url = reverse("translation:comparison", args=[test_set.project_id, test_set.pk])
        title = f"Score the outputs of {test_set} again"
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
            better = test.significant and (test.low < 0) == (name in ERROR_RATES)
            found[name]["against_baseline"] = {**test._asdict(), "better": better}
    return found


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
