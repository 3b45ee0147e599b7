"""The downloads of a campaign of error tags."""

from collections.abc import Iterator, Sequence

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Item, Task
from annotation.engine.mqm import Segment, Text, mqm_lines
from annotation.engine.schemes import Tag
from annotation.engine.tagging import by_output, counted
from annotation.kinds.base import Export, Row
from annotation.kinds.errors import report
from annotation.kinds.errors.rules import sides_of
from workbench.core.formats.spreadsheets import csv_text
from workbench.core.sentences import Sentence
from workbench.web.charts import chart_svg

TAG_COLUMNS = ("category", "severity", "side", "start", "end", "words", "origin", "start_char", "end_char")
COLUMNS = ("source", "reference", "system", "output", *TAG_COLUMNS)


def task_rows(item: Item, task: Task, systems: Sequence[str | None]) -> Iterator[Row]:
    """A row for each tag, and for each output without any."""
    sheets = task.answer.get("outputs") or [{} for _ in item.outputs]
    for output, (system, sheet) in enumerate(zip(systems, sheets, strict=True)):
        texts = item.source.raw, item.target.raw, system, item.outputs[output].raw
        for record in sheet.get("tags", []):
            tag = Tag.from_record(record)
            sentence = sides_of(item, output)[tag.side]
            span = tag.side, tag.start, tag.end, tag.text(sentence)
            yield (*texts, tag.category, tag.severity, *span, record["origin"], *tag.characters(sentence))
        if not sheet.get("tags"):
            yield (*texts, "No errors" if sheet.get("clean") else None, *[None] * (len(TAG_COLUMNS) - 1))


def _segments(work: Work) -> Iterator[Segment]:
    """What the error table counts, so an adjudication stands in place of its originals."""
    outputs = by_output(report.readings(work))
    for item in work.items.order_by("line", "pk").iterator():
        number = str(item.line_number)
        names = item.extra.get("names", (item.source.document or work.campaign.name, number, number))
        for entrant, output in zip(item.systems, item.outputs, strict=True):
            system = work.systems[entrant]
            if group := outputs.pop((system, item.line_number), None):
                ratings = sorted((reading.tagger, reading.tags) for reading in counted(group))
                yield Segment(system, *names, _text(item.source), _text(output), ratings)


def _text(sentence: Sentence) -> Text:
    return Text(sentence.raw, [sentence.raw[token.start : token.end] for token in sentence.tokens])


EXPORTS = {
    "table.csv": Export("Error table, CSV", lambda work: csv_text(report.table(work))),
    "chart.svg": Export("Chart, SVG", lambda work: chart_svg(report.chart(report.counts(work)))),
    "scores.csv": Export("Sentence scores, CSV", lambda work: csv_text(report.scores(work))),
    "mqm.tsv": Export("MQM TSV", lambda work: "".join(mqm_lines(_segments(work)))),
}
