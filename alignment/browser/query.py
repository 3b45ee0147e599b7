"""What to show of an alignment set or a gold set. The page and the API ask the same way."""

from functools import cached_property, lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from django import forms
from django.http import Http404, HttpResponse, QueryDict

from alignment.browser.concordance import Concordance
from alignment.browser.drawing import draw
from alignment.browser.shown_links import ShownLinks
from alignment.gold.models import GoldSet
from alignment.sets.evaluation import gold_coverage
from alignment.sets.models import AlignmentSet
from workbench.core.compute.arrays import Array
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT
from workbench.web.pagination import LazyRows
from workbench.web.views import download

Linked = AlignmentSet | GoldSet


def choice(*pairs: tuple[str, str], **kwargs: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=pairs, initial=pairs[0][0], **kwargs)


class PairsQuery(ProjectForm):
    other = forms.ModelChoiceField(
        AlignmentSet.objects.all(),
        required=False,
        label="Overlay",
        help_text="Another set of the same corpus",
    )
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(), required=False, label="Against gold", help_text="Shows that gold set's pairs"
    )
    order = choice(("line", "By line"), ("differences", "Most differences first"))
    word = forms.CharField(required=False, help_text="Only pairs with this word, whatever its case")
    side = choice(("source", "in the source"), ("target", "in the target"), help_text="Of the word")
    partner = forms.CharField(required=False, help_text="Only where the word is linked to this one")
    unlinked = forms.BooleanField(required=False, help_text="Only where the word has no link")
    line = forms.IntegerField(required=False, min_value=1, max_value=2**31, label="From line")
    view = choice(("lines", "Lines"), ("matrix", "Matrix"), label="Show as", help_text="For figures")

    def __init__(self, *args: Any, linked: Linked = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.linked = linked
        if isinstance(linked, AlignmentSet):
            others = AlignmentSet.of(self.project).filter(corpus=linked.corpus_id).exclude(pk=linked.pk)
            self.fields["other"].queryset = others  # type: ignore[attr-defined]

    @classmethod
    def asked(cls, query: QueryDict, linked: Linked) -> "PairsQuery":
        return cls.from_query(query, project=linked.project, linked=linked)

    @cached_property
    def shown(self) -> ShownLinks:
        other = self.cleaned_data["gold"] or self.cleaned_data["other"]
        return _show(self.linked, other, self.linked.key, (other or self.linked).key)

    @cached_property
    def concordance(self) -> Concordance | None:
        word, side = self.cleaned_data["word"], self.cleaned_data["side"]
        return Concordance(self.shown.text, self.shown.links, word, side) if word else None

    def pairs(self) -> LazyRows:
        rows = self._rows()
        rows = rows[rows >= self.shown.row_at(self.cleaned_data["line"] or 1)]
        if self.cleaned_data["order"] == "differences":
            order = self.shown.worst_first
            rows = order[np.isin(order, rows, kind="table")]
        return LazyRows(rows, self._pair)

    def _pair(self, row: int) -> dict[str, Any]:
        """Against gold, an overlaid set is judged by the same gold, as the pair's `overlay`."""
        pair, other, gold = self.shown.pair(row), self.cleaned_data["other"], self.cleaned_data["gold"]
        if other and gold and isinstance(self.linked, AlignmentSet):
            judged = _show(other, gold, other.key, gold.key)
            other_row = judged.row_of(pair["line"])
            theirs = None if other_row is None else judged.pair(other_row)
            pair["overlay"] = theirs and {"links": theirs["links"], "differences": theirs["differences"]}
        return pair

    def _rows(self) -> Array:
        if self.concordance is None:
            return np.arange(len(self.shown.links))
        if self.cleaned_data["unlinked"]:
            return self.concordance.rows_unlinked()
        partner = self.cleaned_data["partner"]
        return self.concordance.rows_linked_to(partner) if partner else self.concordance.rows

    def figure(self, pair: dict[str, Any], marked: str = "") -> str:
        directions = self.project.source_direction, self.project.target_direction
        return draw(pair, self.cleaned_data["view"], directions, marked)

    def figure_file(self, line: int) -> HttpResponse:
        if (row := self.shown.row_of(line)) is None:
            raise Http404
        return download(self.figure(self.shown.pair(row)), f"{self.linked}-{line}.svg", "image/svg+xml")


@lru_cache(maxsize=8)
def _show(linked: Linked, other: Linked | None, *_keys: UUID) -> ShownLinks:
    """Kept, because sorting a large corpus by differences takes longer than a page should."""
    if isinstance(linked, GoldSet):
        return ShownLinks(*linked.gold, linked.name)
    if isinstance(other, GoldSet):
        rows, links = gold_coverage(linked, other)
        text, gold = other.gold.text.select(rows), other.gold.links.select(rows)
        return ShownLinks(text, links, linked.name, gold, other.name, against_gold=True, lines=rows + 1)
    overlay = other.links if other else None
    return ShownLinks(linked.corpus.text.bitext, linked.links, linked.name, overlay, str(other))
