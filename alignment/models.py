from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.db import models
from django.urls import reverse

from alignment.engine.links import Gold, Links
from alignment.engine.statistics import link_statistics
from alignment.engine.tuning.settings import F_OBJECTIVE
from workbench.core import store
from workbench.core.corpus import Bitext, Corpus
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.models import Result
from workbench.projects.models import Project

PAIRS_KIND = "linked pairs"
LINKS_KIND = "links"


def save_pairs(folder: Path, pairs: Gold) -> None:
    text = pairs.text.source.to_arrays("source") | pairs.text.target.to_arrays("target")
    store.save(folder, PAIRS_KIND, {}, text | store.prefixed("links", pairs.links.to_arrays()))


@lru_cache(maxsize=64)
def open_pairs(folder: Path) -> Gold:
    arrays = store.load(folder, PAIRS_KIND)[1]
    text = Bitext(Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target"))
    return Gold(text, Links.from_arrays(store.part("links", arrays)))


@lru_cache(maxsize=8)
def open_links(folder: Path) -> Links:
    return Links.from_arrays(store.load(folder, LINKS_KIND)[1])


def informed_by(*inputs: Result | None) -> dict[str, Any]:
    """For the record of what is made from these: the names, by key, of the test sets that informed them.

    A test set informs links when its errors chose which pairs to correct.
    """
    records = (used.record.get("informed_by", {}) for used in inputs if used)
    names = {key: name for record in records for key, name in record.items()}
    return {"informed_by": names} if names else {}


class GoldSet(Result):
    """Sentence pairs with Sure and Possible links. It holds its own text, and never changes."""

    pairs = models.PositiveIntegerField()

    def get_absolute_url(self) -> str:
        return reverse("alignment:gold", args=[self.project_id, self.pk])

    @classmethod
    def freeze(cls, project: Project, name: str, gold: Gold, record: dict[str, Any]) -> "GoldSet":
        """Store a gold set. `record` says where it came from."""
        counts = {"sure": int(gold.links.sure.sum()), "possible": int((~gold.links.sure).sum())}
        record = {**record, **counts, "version": store.product_version()}
        record["statistics"] = link_statistics(gold.links, gold.text)._asdict()
        gold_set = cls(project=project, name=name[:100], pairs=len(gold.text), record=record)
        with gold_set.storing():
            save_pairs(gold_set.folder / "pairs", gold)
            gold_set.save()
        return gold_set

    @property
    def gold(self) -> Gold:
        return open_pairs(self.folder / "pairs")


class AlignmentSet(Result):
    """Links for every pair of a corpus, made by an aligner or imported."""

    IMPORTED = "imported"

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


class TuningRun(Result):
    """A search for the discriminative aligner's weights."""

    corpus = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    objective = models.CharField(max_length=20)
    gold = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")
    mert = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")
    dev = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")
    extra = models.ForeignKey(AlignmentSet, models.RESTRICT, null=True, related_name="+")
    history = models.JSONField(default=list)  # each evaluation's weights and score
    weights = models.JSONField(null=True)  # the best so far, as `align --weights` reads them

    def get_absolute_url(self) -> str:
        return reverse("alignment:run", args=[self.project_id, self.pk])

    @property
    def measure(self) -> str:
        return "F" if self.objective == F_OBJECTIVE else f"{self.objective} BLEU"
