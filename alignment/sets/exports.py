"""Files of links and weights, for pages and the API."""

import json

from django.http import Http404, HttpResponse

from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from alignment.engine.links import Gold
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from workbench.core.errors import InputError
from workbench.web.views import download, download_lines

TEXT_FILES = {
    "source": "Source tokens",
    "target": "Target tokens",
    "naacl-source": "Source tokens, numbered for NAACL",
    "naacl-target": "Target tokens, numbered for NAACL",
}
FILES = FORMATS | TEXT_FILES


def linked_file(linked: AlignmentSet | GoldSet, kind: str) -> HttpResponse:
    """A set's links in one format, or one side of its text."""
    text, links = (
        linked.gold if isinstance(linked, GoldSet) else Gold(linked.corpus.text.bitext, linked.links)
    )
    if kind in FORMATS:
        return download_lines(format_links(links, kind, text), f"{linked}.{kind}.links")
    if kind not in TEXT_FILES:
        raise Http404
    project = linked.project
    side, language = (
        (text.source, project.source_language)
        if kind.endswith("source")
        else (text.target, project.target_language)
    )
    return download_lines(
        naacl_sentences(side) if kind.startswith("naacl") else side.lines(), f"{linked}.{language}"
    )


def weights_file(run: TuningRun) -> HttpResponse:
    if run.weights is None:
        raise InputError(f"“{run}” has made no evaluation yet.")
    return download(json.dumps(run.weights, indent=1), f"{run}.json", "application/json")
