"""An alignment set's files: its corpus's links, or those on which one of its scores rests."""

from django import forms
from django.http import HttpResponse, QueryDict

from alignment.engine.links import Gold
from alignment.gold.exports import pairs_file
from alignment.gold.models import GoldSet
from alignment.sets.evaluation import scored_links
from alignment.sets.models import AlignmentSet
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm

GOLD_LINKS = "gold"  # the kind of file that holds the gold links of the scored pairs


class FileQuery(ProjectForm):
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(),
        required=False,
        help_text="Gives the pairs that are scored on this gold set, in place of the corpus",
    )


def alignment_file(alignment: AlignmentSet, kind: str, query: QueryDict) -> HttpResponse:
    if gold_set := FileQuery.from_query(query, project=alignment.project).cleaned_data["gold"]:
        return _scored_file(alignment, gold_set, kind)
    links, text = alignment.links, alignment.corpus.text
    return pairs_file(Gold(text.bitext, links), text.original_lines, kind, alignment.name, alignment.project)


def _scored_file(alignment: AlignmentSet, gold_set: GoldSet, kind: str) -> HttpResponse:
    rows, links, _ = scored_links(alignment, gold_set)
    if links is None:
        raise InputError(f"An earlier version made “{alignment}”, and kept only the scores. Align again.")
    if not len(rows):
        raise InputError(f"“{alignment}” has linked no pair of “{gold_set}”. Align again, scoring on it.")
    name = f"{alignment} on {gold_set}"
    if kind == GOLD_LINKS:
        links, kind, name = gold_set.gold.links.select(rows), "pharaoh", f"{name}.gold"

    def raw_lines(side: int) -> list[str]:
        sentences = gold_set.sentences(side)
        return [sentences[row].raw for row in rows.tolist()]

    return pairs_file(Gold(gold_set.gold.text.select(rows), links), raw_lines, kind, name, alignment.project)
