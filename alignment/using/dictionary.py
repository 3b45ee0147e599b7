"""Looking words up in an alignment set's dictionary. The page and the API ask the same way."""

from functools import cached_property, lru_cache, partial
from typing import Any
from uuid import UUID

import numpy as np
from django import forms
from django.http import Http404, HttpResponse

from alignment.engine.using.dictionary import Dictionary, build_dictionary
from alignment.sets.models import AlignmentSet
from alignment.using.base import SetForm
from alignment.using.sentences import MarkedPair, marked_pair
from workbench.core.compute.arrays import Array
from workbench.core.formats.spreadsheets import csv_text
from workbench.web.pagination import LazyRows
from workbench.web.views import download, download_lines

EXAMPLES = 3  # that come with each entry
COLUMNS = ("source", "target", "count", "p(target | source)", "p(source | target)")
FILES = {"csv": "CSV, for a spreadsheet", "tsv": "Tab-separated, without a header"}


class DictionaryQuery(SetForm):
    word = forms.CharField(required=False, help_text="Only words that start so, whatever their case")
    side = forms.ChoiceField(
        choices=[("either", "in either language"), ("source", "in the source"), ("target", "in the target")],
        initial="either",
        help_text="Of the word",
    )
    min_count = forms.IntegerField(initial=1, min_value=1, max_value=2**31, label="Fewest links")
    keep_case = forms.BooleanField(required=False, help_text="Count House and house apart")
    kind = forms.ChoiceField(choices=list(FILES.items()), initial="tsv", help_text="For the file")

    @cached_property
    def dictionary(self) -> Dictionary:
        return _dictionary_of(self.alignment, self.cleaned_data["keep_case"], self.alignment.key)

    @cached_property
    def found(self) -> Array:
        return self.dictionary.find(*(self.cleaned_data[name] for name in ("word", "side", "min_count")))

    def entries(self) -> LazyRows:
        return LazyRows(self.found, self.entry)

    def entry(self, number: int) -> dict[str, Any]:
        if number >= len(self.dictionary):
            raise Http404
        (entry,) = self.dictionary.entries(np.array([number]))
        return {"entry": number, **entry._asdict(), "examples": self.examples(number)[:EXAMPLES]}

    def examples(self, number: int) -> LazyRows:
        return LazyRows(self.dictionary.examples(number), partial(self._example, number))

    def _example(self, number: int, row: int) -> MarkedPair:
        return marked_pair(self.alignment.corpus.text, row, *self.dictionary.places(number, row))

    def file(self) -> HttpResponse:
        """All the entries that were found."""
        kind = self.cleaned_data["kind"]
        name = f"{self.alignment}.{self._title()}.{kind}"
        if kind == "tsv":
            return download_lines(self.dictionary.tsv_lines(self.found), name)
        rows = [COLUMNS, *self.dictionary.entries(self.found)]
        return download(csv_text(rows), name, "text/csv; charset=utf-8")

    def _title(self) -> str:
        """Names the filters, so that a part of the dictionary is not taken for the whole."""
        word, side, min_count = (self.cleaned_data[name] for name in ("word", "side", "min_count"))
        parts = [
            "cased" if self.cleaned_data["keep_case"] else "",
            "dictionary",
            f"of {word[:40]}" if word else "",
            f"in the {side}" if word and side != "either" else "",
            f"from {min_count} links" if min_count > 1 else "",
        ]
        return " ".join(filter(None, parts))


@lru_cache(maxsize=4)
def _dictionary_of(alignment: AlignmentSet, keep_case: bool, _key: UUID) -> Dictionary:
    """Rows are equal by their ids, which a restored backup may give out again. Keys are never reused."""
    corpus, links = alignment.corpus, alignment.links
    return build_dictionary(corpus.text.bitext, links, keep_case, (corpus.language(0), corpus.language(1)))
