"""The results of a campaign of error tags."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from django.http import QueryDict

from annotation.campaigns.collected import AIDED, Examples, Work, kept, key_of
from annotation.campaigns.fields import as_stored, token_count
from annotation.campaigns.models import Purpose
from annotation.engine.schemes import Tag
from annotation.engine.tagging import (
    ErrorTable,
    Reading,
    by_output,
    category_agreement,
    counted,
    error_table,
    marked_words,
    sentence_scores,
    tagger_agreement,
)
from annotation.kinds.answers import Answer
from annotation.kinds.errors.rules import sides_of
from workbench.core.charts.chart import Bars, Chart
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.web.charts import chart_svg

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
        as_stored("item__outputs"),
        "item__systems",
    )
    found = []
    for person, purpose, aided, answer, line, outputs, systems in tasks.values_list(*columns).iterator():
        tagger, adjudicated = work.people[person], purpose == Purpose.ADJUDICATION
        for system, output, sheet in zip(systems, outputs, answer["outputs"], strict=True):
            name, tags = work.systems[system], tuple(map(Tag.from_record, sheet["tags"]))
            found.append(Reading(name, line + 1, tagger, token_count(output), tags, adjudicated, aided))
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


def page_context(results: dict[str, Any]) -> dict[str, Any]:
    has_errors = any(column.total.errors for column in results["table"].columns)
    return {"chart": chart_svg(chart(results["table"]))} if has_errors else {}


def marks(answer: Answer) -> Iterator[Hashable]:
    """The tagged words with their main category, for comparing a repeat with the first answer."""
    for output, sheet in enumerate(answer["outputs"]):
        for mark in marked_words(map(Tag.from_record, sheet["tags"]))[1] or ["no errors"]:
            yield output, mark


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


def sentences(work: Work, query: QueryDict) -> Examples:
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
        texts = {
            item.line_number: sides_of(item, item.systems.index(system))
            for item in work.items.filter(line__in=[line - 1 for line in page])
            if system in item.systems
        }
        return [_row(line, texts[line], read[line], wanted) for line in page]

    title = (path.replace("/", " › ") or "All errors") + ", not further specified" * exact
    return Examples(f"{name}: {title}", lines, fetch)


def _row(line: int, texts: dict[str, Sentence], group: Sequence[Reading], wanted: set[str]) -> dict[str, Any]:
    tags = [
        {
            **tag._asdict(),
            "words": texts[tag.side].words[tag.start : tag.end],
            "text": tag.text(texts[tag.side]),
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
    words = {side: sentence.words for side, sentence in texts.items()}
    return {"line": line, **words, "marked": marked, "tags": tags}
