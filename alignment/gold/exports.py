"""Linked pairs as files, for pages and the API."""

from collections.abc import Callable, Iterable

from django.http import Http404, HttpResponse

from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from alignment.engine.links import Gold
from alignment.gold.models import GoldSet
from alignment.gold.publishing import publication_file
from workbench.projects.models import Project
from workbench.web.views import download_lines

FILES = FORMATS | {
    "source": "Source tokens",
    "target": "Target tokens",
    "raw-source": "Source text, as it was before tokenising",
    "raw-target": "Target text, as it was before tokenising",
    "naacl-source": "Source tokens, numbered for NAACL",
    "naacl-target": "Target tokens, numbered for NAACL",
}
PUBLICATION = "publication"  # the kind of file that holds a whole gold set, as a zip


def gold_file(gold_set: GoldSet, kind: str) -> HttpResponse:
    if kind == PUBLICATION:
        return publication_file(gold_set)

    def raw_lines(side: int) -> list[str]:
        return [sentence.raw for sentence in gold_set.sentences(side)]

    return pairs_file(gold_set.gold, raw_lines, kind, gold_set.name, gold_set.project)


def pairs_file(
    pairs: Gold, raw_lines: Callable[[int], Iterable[str]], kind: str, name: str, project: Project
) -> HttpResponse:
    """One of `FILES`. `raw_lines` gives the raw strings of the source (0) or of the target (1)."""
    if kind not in FILES:
        raise Http404
    if kind in FORMATS:
        return download_lines(format_links(pairs.links, kind, pairs.text), f"{name}.{kind}.links")
    form, _, side_name = kind.rpartition("-")
    side = ("source", "target").index(side_name)
    tokens = (pairs.text.source, pairs.text.target)[side]
    language = (project.source_language, project.target_language)[side]
    if form == "raw":
        return download_lines(raw_lines(side), f"{name}.raw.{language}")
    if form == "naacl":
        return download_lines(naacl_sentences(tokens), f"{name}.naacl.{language}")
    return download_lines(tokens.lines(), f"{name}.{language}")
