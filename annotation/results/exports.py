"""The files that a campaign's results and work can be saved as."""

import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from django.http import Http404, HttpResponse
from django.utils.text import slugify

from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from annotation.campaigns.models import Kind
from annotation.engine.judgments import Judgment
from annotation.engine.merging import RULES
from annotation.engine.mqm import Segment, Text, mqm_lines
from annotation.engine.tagging import by_output, counted
from annotation.engine.wmt import ranking_lines
from annotation.kinds.errors import report as errors
from annotation.kinds.judgments import report as judgments
from annotation.kinds.links import report as links
from annotation.results import raw
from annotation.results.reports import REPORTS
from annotation.results.work import Work
from workbench.core.formats.spreadsheets import csv_text, json_lines
from workbench.web.charts import chart_svg
from workbench.web.views import download

CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".tsv": "text/tab-separated-values; charset=utf-8",
    ".jsonl": "application/jsonl; charset=utf-8",
    ".svg": "image/svg+xml",
    ".zip": "application/zip",
}


class Export(NamedTuple):
    label: str
    write: Callable[[Work], str | bytes]


def _wmt(work: Work) -> str:
    """People's verdicts alone: the format cannot tell a repeat or a tie of identical outputs from one."""
    found = judgments.columns_of(work).counted
    sentences = found.sentence - (work.campaign.record.get("numbered_from") == 0)
    columns = (own.tolist() for own in (sentences, found.judge, found.first, found.second, found.verdict))
    rows = sorted(
        Judgment(sentence, found.judges[judge], found.systems[first], found.systems[second], verdict)
        for sentence, judge, first, second, verdict in zip(*columns, strict=True)
    )
    return "".join(ranking_lines(rows, (work.campaign.source_language, work.campaign.target_language)))


def _segments(work: Work) -> Iterator[Segment]:
    """What the error table counts, so an adjudication stands in place of its originals."""
    outputs = by_output(errors.readings(work))
    items = work.items.order_by("line", "pk")
    for item in items.iterator():
        for entrant, tokens in zip((item.first_id, item.second_id), item.outputs, strict=False):
            system, number = work.systems[entrant or 0], str(item.line + 1)
            if group := outputs.pop((system, item.line + 1), None):
                ratings = {reading.tagger: reading.tags for reading in counted(group)}
                doc, doc_id, seg_id = item.extra.get("names", (work.campaign.name, number, number))
                source = Text(item.extra.get("source", " ".join(item.source)), item.source)
                output = Text(item.extra.get("output", " ".join(tokens)), tokens)
                yield Segment(system, doc, doc_id, seg_id, source, output, sorted(ratings.items()))


def _link_archive(format: str, work: Work) -> bytes:
    """A folder for each merge rule and each annotator, with the text that its links belong to."""
    pairs, tokens = links.finished_pairs(work), links.texts(work)
    folders: dict[str, Sequence[tuple[links.Pair, Any]]] = {
        f"merged-{rule}": [(pair, pair.merged(rule)) for pair in pairs] for rule in RULES
    }
    for pk, name in work.people.items():
        if own := [
            (pair, [link[:3] for link in pair.answers[name]]) for pair in pairs if name in pair.answers
        ]:
            folders[f"annotator-{pk}-{slugify(name, allow_unicode=True)[:40]}"] = own
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, rows in folders.items():
            text, found = links.as_gold([tokens[pair.item] for pair, _ in rows], (row for _, row in rows))
            sides = [
                naacl_sentences(side) if format == "naacl" else side.lines()
                for side in (text.source, text.target)
            ]
            names = "source.txt", "target.txt", f"links.{format}"
            for name, lines in zip(names, [*sides, format_links(found, format, text)], strict=True):
                archive.writestr(f"{folder}/{name}", "".join(f"{line}\n" for line in lines))
            places = [("line in the corpus", "part"), *((pair.line, pair.split) for pair, _ in rows)]
            archive.writestr(f"{folder}/pairs.csv", csv_text(places))
    return file.getvalue()


def _table(work: Work) -> str:
    return csv_text(REPORTS[work.campaign.kind].table(work))


EVERYTHING = {
    "all.csv": Export("All work, CSV", lambda work: csv_text(raw.rows(work))),
    "all.jsonl": Export("All work, JSON Lines", lambda work: "".join(json_lines(raw.records(work)))),
    "history.jsonl": Export("Every change, JSON Lines", lambda work: "".join(json_lines(raw.history(work)))),
}
EXPORTS: dict[str, dict[str, Export]] = {
    Kind.LINKS: {
        **{
            f"{format}.zip": Export(f"Links as {label.partition(':')[0]}", partial(_link_archive, format))
            for format, label in FORMATS.items()
        },
        "table.csv": Export("Agreement table, CSV", _table),
        **EVERYTHING,
    },
    Kind.JUDGMENTS: {
        "table.csv": Export("Preference table, CSV", _table),
        "wmt.csv": Export("WMT ranking CSV", _wmt),
        **EVERYTHING,
    },
    Kind.ERRORS: {
        "table.csv": Export("Error table, CSV", _table),
        "chart.svg": Export("Chart, SVG", lambda work: chart_svg(errors.chart(errors.counts(work)))),
        "scores.csv": Export("Sentence scores, CSV", lambda work: csv_text(errors.scores(work))),
        "mqm.tsv": Export("MQM TSV", lambda work: "".join(mqm_lines(_segments(work)))),
        **EVERYTHING,
    },
}


def export_file(work: Work, name: str) -> HttpResponse:
    offered = EXPORTS[work.campaign.kind]
    if name not in offered:
        raise Http404(f"This campaign's files are {', '.join(offered)}.")
    return download(
        offered[name].write(work), f"{work.campaign}-{name}", CONTENT_TYPES[PurePath(name).suffix]
    )
