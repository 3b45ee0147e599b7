"""Alignment sets: links for every pair of a corpus."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.db import models
from django.urls import reverse

from alignment.engine.links import Gold, Links
from alignment.engine.statistics import link_statistics
from alignment.gold.models import GoldSet, open_pairs, save_pairs
from workbench.core import store
from workbench.core.corpus import Bitext
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Use
from workbench.jobs.models import Result

LINKS_KIND = "links"


@lru_cache(maxsize=8)
def open_links(folder: Path) -> Links:
    return Links.from_arrays(store.load(folder, LINKS_KIND)[1])


def informed_by(*inputs: Result | None) -> dict[str, Any]:
    """For the record of what is made from these: the names, by key, of the test sets that informed them.

    A test set informs links when its errors chose which pairs to correct.
    """
    records = (used.informed_by for used in inputs if used)
    names = {key: name for record in records for key, name in record.items()}
    return {"informed_by": names} if names else {}


class AlignmentSet(Result):
    """Links for every pair of a corpus, made by an aligner or imported."""

    IMPORTED = "imported"

    uses = {"scored_on": Use.COPIED}

    corpus = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    method = models.CharField(max_length=20)
    gold = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")  # learned from
    tuning = models.ForeignKey("TuningRun", models.RESTRICT, null=True, related_name="+")  # gave the weights
    # The set whose saved aligner this one applies, or the forward one of two that it combines.
    base = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    # The set whose links are a feature, or the reverse one of the two.
    extra = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    scored_on = models.ManyToManyField(GoldSet, related_name="+")  # their sentences join the aligner's text

    def get_absolute_url(self) -> str:
        return reverse("alignment:set", args=[self.project_id, self.pk])

    @property
    def links(self) -> Links:
        """A row for each pair of the corpus."""
        self.require_ready()
        return open_links(self.folder / "links")

    @property
    def joined(self) -> Gold | None:
        """The gold sentences that joined the aligner's text, with the aligner's links."""
        folder = self.folder / "joined"
        return open_pairs(folder) if folder.exists() else None

    @property
    def teachers(self) -> set[GoldSet]:
        """The gold sets that it learned from, itself or through the sets that it builds on."""
        base = None if self.record.get("taught") else self.base  # new conventions replace the base's
        used = filter(None, [base, self.extra, self.tuning.extra if self.tuning else None])
        return set(filter(None, [self.gold])).union(*(each.teachers for each in used))

    @property
    def has_model(self) -> bool:
        return (self.folder / "model").exists()

    def store_links(self, text: Bitext, links: Links) -> None:
        """Store the links of `text`: the corpus, then any gold sentences that joined it."""
        own, joined = np.arange(self.corpus.pairs), np.arange(self.corpus.pairs, len(text))
        links_of_corpus = links.select(own)
        if len(joined):
            sides = (side.select(joined).compact() for side in (text.source, text.target))
            save_pairs(self.folder / "joined", Gold(Bitext(*sides), links.select(joined)))
        store.save(self.folder / "links", LINKS_KIND, {}, links_of_corpus.to_arrays())
        statistics = link_statistics(links_of_corpus, self.corpus.text.bitext)
        self.record |= {"statistics": statistics._asdict(), "version": store.product_version()}
