"""An alignment set's pairs from the worst linked up, and a corpus without the worst."""

from functools import lru_cache, partial
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django import forms
from django.http import HttpResponse

from alignment.engine.using.pair_scores import score_lines, score_pairs, worst_first
from alignment.sets.models import AlignmentSet
from alignment.using.base import SetForm
from alignment.using.sentences import marked_pair
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.corpora.importing import store_sample
from workbench.corpora.models import CorpusRecord, ParallelCorpus
from workbench.web.forms import name_field
from workbench.web.pagination import LazyRows
from workbench.web.views import download_lines

LANDMARKS = (1, 2, 5, 10, 25, 50)  # percentages of the pairs


class RankedPairs(NamedTuple):
    scores: Array  # in the order of the corpus
    rows: Array  # the worst first


def ranked_pairs(alignment: AlignmentSet) -> RankedPairs:
    return _ranked_pairs(alignment, alignment.key)


@lru_cache(maxsize=8)
def _ranked_pairs(alignment: AlignmentSet, _key: UUID) -> RankedPairs:
    """Rows are equal by their ids, which a restored backup may give out again. Keys are never reused."""
    links = alignment.links
    scores = score_pairs(alignment.corpus.text.bitext, links)
    return RankedPairs(scores, worst_first(scores))


def worst_pairs(alignment: AlignmentSet) -> LazyRows:
    """Every pair, the worst first, with its unlinked words marked."""
    return LazyRows(range(len(ranked_pairs(alignment).rows)), partial(_pair_at, alignment))


def _pair_at(alignment: AlignmentSet, place: int) -> dict[str, Any]:
    scores, rows = ranked_pairs(alignment)
    row, text = int(rows[place]), alignment.corpus.text
    links = alignment.links.row(row)
    source = set(range(text.sides[0].lengths[row])) - {link.source for link in links}
    target = set(range(text.sides[1].lengths[row])) - {link.target for link in links}
    pair = marked_pair(text, row, sorted(source), sorted(target))
    return {"rank": place + 1, "score": float(scores[row]), "links": len(links), **pair}


def landmarks(alignment: AlignmentSet) -> list[dict[str, Any]]:
    """The rank and the score at which each of `LANDMARKS` ends, to find a place to cut."""
    scores, rows = ranked_pairs(alignment)
    ranks = {percent: len(rows) * percent // 100 for percent in LANDMARKS}
    return [
        {"percent": percent, "rank": rank, "score": scores[rows[rank - 1]]}
        for percent, rank in ranks.items()
        if rank
    ]


def scores_file(alignment: AlignmentSet) -> HttpResponse:
    return download_lines(score_lines(ranked_pairs(alignment).scores), f"{alignment}.scores.txt")


class CleanForm(SetForm):
    title = "Save a cleaned corpus"
    intro = (
        "A new corpus without the worst linked pairs. The others keep their order, raw text, tokens and "
        "documents. The present corpus stays as it is."
    )
    button = "Save corpus"

    worst = forms.IntegerField(min_value=1, label="Pairs to leave out", help_text="Counted from the worst")
    name = name_field("By default, the corpus's with “cleaned”")

    def save(self) -> ParallelCorpus:
        whole, worst = self.alignment.corpus, self.cleaned_data["worst"]
        if worst >= whole.pairs:
            raise InputError(f"“{whole}” has only {whole.pairs:,} pairs. Leave out fewer.")
        scores, rows = ranked_pairs(self.alignment)
        record = CorpusRecord(
            read_as=f"“{whole}” without the pairs that “{self.alignment}” links worst",
            dropped={"badly linked": worst},
            cleaned_from=whole.key.hex,
            cleaned_by=self.alignment.key.hex,
            lowest_score=float(scores[rows[worst]]),
        )
        cleaned = ParallelCorpus(project=self.project, purpose=whole.purpose, record=record)
        cleaned.name = self.cleaned_data["name"] or cleaned.free_name(f"{whole.name[:85]}, cleaned")
        with cleaned.storing():
            store_sample(cleaned, whole, np.sort(rows[worst:]))
            cleaned.record.files = whole.record.files
            cleaned.save()
        return cleaned
