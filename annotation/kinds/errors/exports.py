"""The downloads of a campaign of error tags."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item, Task
from annotation.engine.ratings.appraise import appraise_lines
from annotation.engine.ratings.contents import RatedOutput, RatedTexts, Rating, Ratings
from annotation.engine.ratings.metrics_eval import SUFFIX, metrics_eval_files
from annotation.engine.ratings.mqm import mqm_lines
from annotation.engine.schemes import Scheme, Tag
from annotation.engine.tagging import by_output, counted
from annotation.kinds.base import ResultFile, Row
from annotation.kinds.errors import report, scores
from annotation.kinds.errors.readings import readings
from translation.engine.rank_tables import RankTables
from workbench.core.formats.latex import as_latex
from workbench.core.formats.report_tables import Table, as_csv
from workbench.core.formats.spreadsheets import csv_text
from workbench.web.charts import chart_svg

TAG_COLUMNS = ("category", "severity", "side", "start", "end", "words", "origin", "start_char", "end_char")
COLUMNS = ("source", "reference", "system", "output", *TAG_COLUMNS, "score")


def task_rows(item: Item, task: Task, systems: Sequence[str | None]) -> Iterator[Row]:
    """A row for each tag, and for each output without any."""
    sheets = task.answer.get("outputs") or [{} for _ in item.outputs]
    for output, (system, sheet) in enumerate(zip(systems, sheets, strict=True)):
        texts = item.source.raw, item.target.raw, system, item.outputs[output].raw
        for record in sheet.get("tags", []):
            tag = Tag.from_record(record)
            sentence = RatedTexts(item.source, item.outputs[output], item.target).of(tag.side)
            span = tag.side, tag.start, tag.end, tag.text(sentence)
            details = record["origin"], *tag.characters(sentence), sheet.get("score")
            yield (*texts, tag.category, tag.severity, *span, *details)
        if not sheet.get("tags"):
            empty = [None] * (len(TAG_COLUMNS) - 1)
            yield (*texts, "No errors" if sheet.get("clean") else None, *empty, sheet.get("score"))


def _ratings(work: Work) -> Ratings:
    """What the tables count, so an adjudication stands in place of its originals."""
    campaign, groups, outputs = work.campaign, by_output(readings(work)), []
    for item in work.items.order_by("line", "pk").iterator():
        document, *numbers = item.extra.get("names", [item.document or campaign.name])
        for entrant, output in zip(item.systems, item.outputs, strict=True):
            system = work.systems[entrant]
            if group := groups.pop((system, item.line_number), None):
                by_judge = sorted(counted(group), key=lambda reading: reading.tagger)
                rated = RatedOutput(
                    system=system,
                    line=item.line,
                    texts=RatedTexts(item.source, output, item.target),
                    document=document,
                    domain=item.domain,
                    ratings=[Rating(reading.tagger, reading.tags, reading.score) for reading in by_judge],
                    numbers=(numbers[0], numbers[1]) if numbers else None,
                )
                outputs.append(rated)
    languages = campaign.source_language, campaign.target_language
    return Ratings(outputs, work.scheme, list(work.systems.values()), languages)


def _ratings_zip(work: Work) -> bytes:
    ratings, corpus = _ratings(work), work.campaign.corpus
    segments = corpus.pairs if corpus else 1 + max((rated.line for rated in ratings.outputs), default=0)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(metrics_eval_files(ratings, segments), 1):
            archive.writestr(f"rating{number}{SUFFIX}", text)
    return file.getvalue()


def _ranking_export(
    label: str, table: Callable[[RankTables], Table], write: Callable[[Table], str]
) -> ResultFile:
    return ResultFile(
        label, lambda work: write(table(scores.rank_tables(scores.report(work)))), scores.has_scores
    )


def _has_spans(campaign: Campaign) -> bool:
    return Scheme.from_record(campaign.scheme).has_spans


def _has_categories(campaign: Campaign) -> bool:
    return bool(Scheme.from_record(campaign.scheme).categories)


def _has_scale(campaign: Campaign) -> bool:
    return Scheme.from_record(campaign.scheme).scale is not None


EXPORTS = {
    "ranking.csv": _ranking_export("Ranking, CSV", RankTables.ranking_table, as_csv),
    "ranking.tex": _ranking_export("Ranking, LaTeX", RankTables.ranking_table, as_latex),
    "head-to-head.csv": _ranking_export("Head to head, CSV", RankTables.pairs_table, as_csv),
    "head-to-head.tex": _ranking_export("Head to head, LaTeX", RankTables.head_to_head_table, as_latex),
    "judges.csv": ResultFile(
        "Judges, CSV", lambda work: csv_text(scores.judge_rows(work)), scores.has_scores
    ),
    "table.csv": ResultFile("Error table, CSV", lambda work: csv_text(report.table(work)), _has_spans),
    "chart.svg": ResultFile(
        "Chart, SVG", lambda work: chart_svg(report.chart(report.counts(work))), _has_categories
    ),
    "scores.csv": ResultFile("Sentence scores, CSV", lambda work: csv_text(scores.sentence_rows(work))),
    "mqm.tsv": ResultFile("MQM TSV", lambda work: "".join(mqm_lines(_ratings(work)))),
    "esa.csv": ResultFile("Appraise's CSV", lambda work: "".join(appraise_lines(_ratings(work))), _has_scale),
    "ratings.zip": ResultFile("mt-metrics-eval's ratings", _ratings_zip),
}
