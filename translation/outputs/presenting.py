"""What the pages and the API both give: sentences, files and typed translations."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.http import HttpResponse

from translation.engine.metrics.settings import ERROR_RATES
from translation.outputs import scores
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from translation.systems.translating import unit_records
from workbench.core.formats.spreadsheets import csv_text
from workbench.jobs.lineage import with_shared_lineage
from workbench.projects.models import Project
from workbench.web.pagination import LazyRows
from workbench.web.views import download, download_lines


def comparisons(project: Project) -> list[Comparison]:
    """One for each test set that has outputs, the most recently used first."""
    by_set = defaultdict(list)
    outputs = Output.of(project).select_related("system", "test_set__project", "test_set__job")
    for output in with_shared_lineage(outputs):
        by_set[output.test_set].append(output)
    return [Comparison(test_set, outputs) for test_set, outputs in by_set.items()]


def score_rows(
    comparison: Comparison, outputs: Iterable[Output], baseline: Output | None = None
) -> list[Any]:
    return [{"output": output, "scores": scores.figures(comparison, output, baseline)} for output in outputs]


def sentences(comparison: Comparison, outputs: Sequence[Output], metric: str, order: str) -> LazyRows:
    """The test set's lines with these outputs. Orders other than `line` go by each sentence's own score."""
    measured = [scores.scores_of(comparison, output).get(metric) for output in outputs]

    def build(row: int) -> dict[str, Any]:
        translations = [
            {
                "output": output.pk,
                "name": output.name,
                "tokens": comparison.tokens(output, [row])[0],
                "score": float(score.sentences[row]) if score else None,
                "units": unit_records(output.derivations, row) if output.derivations else None,
            }
            for output, score in zip(outputs, measured, strict=True)
        ]
        texts = {"source": comparison.source(row), "references": comparison.references(row)}
        return {"line": row + 1, **texts, "translations": translations}

    quality = np.array([score.sentences for score in measured if score]) * (
        -1 if metric in ERROR_RATES else 1
    )
    if order == "line" or not len(quality):
        return LazyRows(range(comparison.test_set.pairs), build)
    keys = {
        "worst": quality.mean(axis=0),
        "best": -quality.mean(axis=0),
        "differing": -np.ptp(quality, axis=0),
    }
    return LazyRows(np.argsort(keys[order], kind="stable"), build)


def output_file(output: Output, as_scored: bool) -> HttpResponse:
    output.require_ready()
    lines = Comparison(output.test_set).lines(output) if as_scored else output.lines
    return download_lines(lines, f"{output}.{output.test_set}.{output.project.target_language}")


def scores_file(comparison: Comparison, baseline: Output | None) -> HttpResponse:
    text = csv_text(scores.table_rows(comparison, baseline))
    return download(text, f"{comparison.test_set} scores.csv", "text/csv; charset=utf-8")
