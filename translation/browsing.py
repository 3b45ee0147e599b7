"""What the pages and the API both give: sentences, files and typed translations."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from django.http import FileResponse, HttpResponse

from translation import scores
from translation.comparison import Comparison
from translation.engine.derivations import Derivations
from translation.engine.metrics.settings import ERROR_RATES
from translation.models import Export, Output, System
from workbench.core.spreadsheets import csv_text
from workbench.projects.models import Project
from workbench.web.pagination import LazyRows
from workbench.web.views import download, download_lines

if TYPE_CHECKING:
    from translation.engine import system as engine


def comparisons(project: Project) -> list[Comparison]:
    """One for each test set that has outputs, the most recently used first."""
    by_set = defaultdict(list)
    for output in Output.of(project).select_related("system", "test_set__project", "test_set__job"):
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
                "units": _units(output.derivations, row) if output.derivations else None,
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


def _units(derivations: Derivations, row: int) -> list[dict[str, Any]]:
    """A sentence's phrases or tuples. One is `moved` unless it reads on from where the last one stopped."""
    units, next_position = [], 0
    for unit in derivations.row(row):
        in_order = unit.positions == list(range(next_position, next_position + len(unit.positions)))
        units.append({**unit._asdict(), "copied": unit.copied, "moved": not in_order})
        next_position = max(unit.positions, default=next_position - 1) + 1
    return units


def translate_text(system: System, lines: Sequence[str]) -> list[dict[str, Any]]:
    """Translate running text in this process. The first call loads the kernels, and later ones are quick."""
    system.require_ready()
    texts, derivations = open_system(system.model_folder).translate_raw(lines)
    return [{"text": text, "units": _units(derivations, row)} for row, text in enumerate(texts)]


@lru_cache(maxsize=4)
def open_system(folder: Path) -> "engine.System":
    from translation.engine import system as engine

    return engine.System.open(folder)


def output_file(output: Output, as_scored: bool) -> HttpResponse:
    output.require_ready()
    lines = Comparison(output.test_set).lines(output) if as_scored else output.lines
    return download_lines(lines, f"{output}.{output.test_set}.{output.project.target_language}")


def scores_file(comparison: Comparison, baseline: Output | None) -> HttpResponse:
    text = csv_text(scores.table_rows(comparison, baseline))
    return download(text, f"{comparison.test_set} scores.csv", "text/csv; charset=utf-8")


def export_file(export: Export) -> FileResponse:
    export.require_ready()
    return FileResponse(
        export.file.open("rb"), as_attachment=True, filename=f"{export.system.kind}.{export.file.name}"
    )
