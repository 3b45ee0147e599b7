"""The results of a campaign of error tags."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q
from django.http import QueryDict

from annotation.campaigns.models import Purpose
from annotation.engine.schemes import Tag
from annotation.engine.tagging import (
    ErrorTable,
    Reading,
    by_output,
    category_agreement,
    counted,
    error_table,
    sentence_scores,
    tagger_agreement,
)
from annotation.results.work import AIDED, Sentences, Work, kept, key_of
from workbench.core.charts.chart import Bars, Chart
from workbench.core.errors import InputError

CHART_COLUMNS = 3


@kept
def readings(work: Work) -> list[Reading]:
    """Each finished reading of an output. Lines count from 1."""
    tasks = work.finished(Purpose.ADJUDICATION)
    columns = (
        "participant",
        "purpose",
        AIDED,
        "answer",
        "item__line",
        "item__outputs",
        "item__first",
        "item__second",
    )
    found = []
    for person, purpose, aided, answer, line, outputs, *entrants in tasks.values_list(*columns).iterator():
        tagger, adjudicated = work.people[person], purpose == Purpose.ADJUDICATION
        for pk, tokens, part in zip(entrants, outputs, answer["outputs"], strict=False):
            tags = tuple(map(Tag.from_record, part["tags"]))
            found.append(Reading(work.systems[pk], line + 1, tagger, len(tokens), tags, adjudicated, aided))
    return found


def counts(work: Work) -> ErrorTable:
    return error_table(readings(work), work.scheme, list(work.systems.values()))


def summary(work: Work) -> dict[str, Any]:
    found = readings(work)
    outputs = by_output(found).values()
    shared = [reading for group in outputs if len(group) > 1 for reading in group]
    return {
        "scheme": work.scheme.name,
        "weighted": work.scheme.weighted,
        "outputs": len(outputs),
        "adjudicated": len({reading[:2] for reading in found if reading.adjudicated}),
        "table": error_table(found, work.scheme, list(work.systems.values())),
        "taggers": tagger_agreement(shared),
        "categories": [
            {"category": path, "agreement": agreement}
            for path, agreement in category_agreement(shared, work.scheme).items()
        ],
    }


def table(work: Work) -> Iterator[Sequence[object]]:
    found = counts(work)
    units = ("errors", "per 100 words")
    yield ("category", "row", *(f"{column.system}: {unit}" for column in found.columns for unit in units))
    for row in found.rows:
        kind = "subtotal" if row.subtotal else "not further specified" if row.unspecified else "category"
        yield (row.path, kind, *(number for cell in row.cells for number in cell))
    yield ("Total", "total", *(number for column in found.columns for number in column.total))


def scores(work: Work) -> Iterator[Sequence[object]]:
    yield ("system", "line", "score")
    for output, score in sorted(sentence_scores(readings(work), work.scheme).items()):
        yield (*output, round(score, 6))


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


def sentences(work: Work, query: QueryDict) -> Sentences:
    """One system's outputs with an error: of any kind, in a category, or with `exact` at that very node."""
    name, path, exact = query.get("system", ""), query.get("category", ""), bool(query.get("exact"))
    system = key_of(work.systems, name, "system")
    if path and path not in work.scheme.by_path:
        raise InputError(f"The scheme has no category “{path}”. Follow a link from the results.")
    below = {other.path for other in work.scheme.by_path[path].walk()} if path else set(work.scheme.by_path)
    wanted = {path} if exact else below
    own = (reading for reading in readings(work) if reading.system == name)
    read = {line: counted(group) for (_, line), group in by_output(own).items()}
    lines = [
        line
        for line, group in sorted(read.items())
        if any(tag.category in wanted for reading in group for tag in reading.tags)
    ]

    def fetch(page: Sequence[int]) -> list[dict[str, Any]]:
        items = work.items.filter(Q(first=system) | Q(second=system), line__in=[line - 1 for line in page])
        texts = {
            item.line + 1: {
                "source": item.source,
                "reference": item.target,
                "output": item.outputs[item.first_id != system],
            }
            for item in items
        }
        return [_row(line, texts[line], read[line], wanted) for line in page]

    title = (path.replace("/", " › ") or "All errors") + ", not further specified" * exact
    return Sentences(f"{name}: {title}", lines, fetch)


def _row(
    line: int, texts: dict[str, list[str]], group: Sequence[Reading], wanted: set[str]
) -> dict[str, Any]:
    tags = [
        {
            **tag._asdict(),
            "words": texts[tag.side][tag.start : tag.end],
            "tagger": reading.tagger,
            "adjudicated": reading.adjudicated,
            "share": 1 / len(group),
        }
        for reading in group
        for tag in reading.tags
        if tag.category in wanted
    ]
    marked = {
        side: sorted(
            {word for tag in tags if tag["side"] == side for word in range(tag["start"], tag["end"])}
        )
        for side in texts
    }
    return {"line": line, **texts, "marked": marked, "tags": tags}
