"""The files that a campaign's results and work can be saved as."""

from pathlib import PurePath

from django.http import Http404, HttpResponse

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign
from annotation.kinds.base import ResultFile
from annotation.kinds.table import kind_of
from annotation.results import raw
from workbench.core.formats.spreadsheets import csv_text, json_lines
from workbench.web.views import download

CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".tsv": "text/tab-separated-values; charset=utf-8",
    ".jsonl": "application/jsonl; charset=utf-8",
    ".svg": "image/svg+xml",
    ".zip": "application/zip",
}


EVERYTHING = {
    "all.csv": ResultFile("All work, CSV", lambda work: csv_text(raw.rows(work))),
    "all.jsonl": ResultFile("All work, JSON Lines", lambda work: "".join(json_lines(raw.records(work)))),
    "history.jsonl": ResultFile(
        "Every change, JSON Lines", lambda work: "".join(json_lines(raw.history(work)))
    ),
}


def exports_of(campaign: Campaign) -> dict[str, ResultFile]:
    """By file name."""
    own = kind_of(campaign).report.exports
    return {name: export for name, export in own.items() if export.suits(campaign)} | EVERYTHING


def export_file(work: Work, name: str) -> HttpResponse:
    offered = exports_of(work.campaign)
    if name not in offered:
        raise Http404(f"This campaign's files are {', '.join(offered)}.")
    return download(
        offered[name].write(work),
        f"{work.campaign}-{name}",
        CONTENT_TYPES.get(PurePath(name).suffix, "text/plain; charset=utf-8"),
    )
