"""The results of a campaign of error tags."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from annotation.campaigns.collected import Work
from annotation.engine.breakdown import breakdown
from annotation.engine.schemes import Tag
from annotation.engine.tagging import (
    ErrorTable,
    by_output,
    category_agreement,
    error_table,
    marked_words,
    tagger_agreement,
)
from annotation.kinds.answers import Answer
from annotation.kinds.errors.readings import readings
from annotation.kinds.errors.scores import rank_tables
from workbench.core.charts.chart import Bars, Chart
from workbench.web.charts import chart_svg

CHART_COLUMNS = 3
FEW_SYSTEMS = 4  # with more, the chart and the whole error table are too large to open on


def counts(work: Work) -> ErrorTable:
    return error_table(readings(work), work.scheme, list(work.systems.values()))


def summary(work: Work) -> dict[str, Any]:
    found = readings(work)
    outputs = by_output(found).values()
    shared = [reading for group in outputs if len(group) > 1 for reading in group]
    return {
        "scheme": work.scheme.name,
        "weighted": work.scheme.weighted,
        "spans": work.scheme.has_spans,
        "outputs": len(outputs),
        "adjudicated": len({reading[:2] for reading in found if reading.adjudicated}),
        "table": error_table(found, work.scheme, list(work.systems.values())),
        "breakdown": breakdown(found, work.scheme),
        "taggers": tagger_agreement(shared),
        "categories": [
            {"category": path, "agreement": agreement}
            for path, agreement in category_agreement(shared, work.scheme).items()
        ],
    }


def page_context(results: dict[str, Any]) -> dict[str, Any]:
    has_errors = any(column.total.errors for column in results["table"].columns)
    scores, rows = results["scores"], results["breakdown"].rows
    folded = scores is not None and len(rows) > FEW_SYSTEMS
    context: dict[str, Any] = {"folded": folded, "has_errors": has_errors}
    if has_errors and results["table"].rows and not folded:
        context["chart"] = chart_svg(chart(results["table"]))
    if scores:
        place = {row.system: number for number, row in enumerate(scores.standings)}
        context["breakdown_rows"] = sorted(rows, key=lambda row: place.get(row.system, len(place)))
        context["ranking"] = rank_tables(scores)
    return context


def marks(answer: Answer) -> Iterator[Hashable]:
    """The tagged words with their main category, for comparing a repeat with the first answer."""
    for output, sheet in enumerate(answer["outputs"]):
        if sheet["tags"] or sheet.get("clean"):  # under a scale alone, it is neither
            for mark in marked_words(map(Tag.from_record, sheet["tags"]))[1] or ["no errors"]:
                yield output, mark


def given_scores(answer: Answer) -> list[float]:
    return [sheet["score"] for sheet in answer["outputs"] if sheet.get("score") is not None]


def table(work: Work) -> Iterator[Sequence[object]]:
    found = counts(work)
    units = ("errors", "per 100 words")
    yield ("category", "row", *(f"{column.system}: {unit}" for column in found.columns for unit in units))
    for row in found.rows:
        kind = "subtotal" if row.subtotal else "not further specified" if row.unspecified else "category"
        yield (row.path, kind, *(number for cell in row.cells for number in cell))
    yield ("Total", "total", *(number for column in found.columns for number in column.total))


def chart(found: ErrorTable) -> Chart:
    """A panel for each main category that has errors, with a labelled bar for each system."""
    systems = [column.system for column in found.columns]
    panels = [
        Bars(
            row.label,
            "Errors per 100 words",
            [(system, cell.per_100_words or 0) for system, cell in zip(systems, row.cells, strict=True)],
            digits=2,
        )
        for row in found.rows
        if row.depth == 0 and any(cell.errors for cell in row.cells)
    ]
    return Chart(panels, CHART_COLUMNS)
