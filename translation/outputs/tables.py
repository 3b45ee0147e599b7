"""The rows of the pages' tables of scores."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from translation.outputs import scheduling, scores
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from translation.systems.models import ProjectSystem
from workbench.jobs.lineage import with_shared_lineage
from workbench.projects.models import Project


def comparisons(project: Project) -> list[Comparison]:
    """One for each test set that has outputs, the most recently used first."""
    by_set = defaultdict(list)
    outputs = Output.of(project).select_related("system", "test_set__project", "test_set__job")
    for output in with_shared_lineage(outputs.prefetch_related("segment_scores")):
        by_set[output.test_set].append(output)
    return [scheduling.catch_up(Comparison(test_set, outputs)) for test_set, outputs in by_set.items()]


def score_rows(
    comparison: Comparison, outputs: Iterable[Output], baseline: Output | None = None
) -> list[dict[str, Any]]:
    return [{"output": output, "scores": scores.figures(comparison, output, baseline)} for output in outputs]


def score_table(
    comparison: Comparison, outputs: Iterable[Output], baseline: Output | None = None
) -> dict[str, Any]:
    """The `table` of translation/scores.html."""
    rows = score_rows(comparison, outputs, baseline)
    return {
        "comparison": comparison,
        "columns": scores.columns(comparison),
        "rows": rows,
        "has_coverage": any(row["output"].system_id for row in rows),
    }


def output_rows(project: Project, system: ProjectSystem | None = None) -> list[dict[str, Any]]:
    """The project's outputs or one system's, newest first, each scored in its own test set's form."""
    rows = []
    for found in comparisons(project):
        rows += score_rows(found, (own for own in found.outputs if system in (None, own.system)))
    return sorted(rows, key=lambda row: -row["output"].pk)
