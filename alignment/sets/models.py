"""Alignment sets: links for every pair of a corpus."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from uuid import UUID

import numpy as np
from django.db import models
from django.urls import reverse

from alignment.engine.links import Gold, Links
from alignment.engine.settings import AlignSettings
from alignment.engine.statistics import link_statistics
from alignment.gold.models import GoldSet
from alignment.gold.storage import open_pairs, save_pairs
from alignment.sets.records import AlignmentRecord
from workbench.core import store
from workbench.core.corpus import Bitext
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Input, Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField

LINKS_KIND = "links"


@lru_cache(maxsize=8)
def open_links(folder: Path) -> Links:
    return Links.from_arrays(store.load(folder, LINKS_KIND)[1])


class AlignmentSet(Result):
    """Links for every pair of a corpus: an aligner's, imported, symmetrised or corrected."""

    IMPORTED = "imported"

    uses = {"scored_on": Use.COPIED}

    record = RecordField(AlignmentRecord)
    corpus = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    method = models.CharField(max_length=20)

    # An aligner's inputs: the gold set that taught it or chose its weights, the run that found those
    # weights, the set whose saved aligner it applies, and the set whose links are one of its features.
    gold = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")
    tuning = models.ForeignKey("TuningRun", models.RESTRICT, null=True, related_name="+")
    model_of = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    extra = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    # The gold sets whose pairs the aligner links too, so that it can be scored on them.
    scored_on = models.ManyToManyField(GoldSet, related_name="+")

    # The two directions that a symmetrised set combines.
    forward = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    reverse = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")

    # The set of which this one is a corrected copy.
    corrects = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("alignment:set", args=[self.project_id, self.pk])

    def recorded_inputs(self) -> Iterator[Input]:
        yield from super().recorded_inputs()
        if self.record.traced_output:
            yield Input("traced_output", UUID(self.record.traced_output), Use.TRACED)
        for key in self.record.campaigns:
            yield Input("campaigns", UUID(key), Use.LEARNED)

    @property
    def settings(self) -> AlignSettings:
        """Of a set that an aligner makes."""
        chosen = self.record.chosen
        if chosen is None:  # the first version recorded only whether the threshold was given
            return AlignSettings.pick({**self.record.settings, "threshold": self.record.threshold})
        return AlignSettings(self.method, **chosen)

    @property
    def links(self) -> Links:
        """A row for each pair of the corpus."""
        self.require_ready()
        return open_links(self.folder / "links")

    @property
    def joined(self) -> Gold | None:
        """The gold sentences outside the corpus that it has linked, with its links."""
        folder = self.folder / "joined"
        return open_pairs(folder) if folder.exists() else None

    @property
    def held_out(self) -> Links | None:
        """The links behind its cross-validated scores, for each pair of `gold`."""
        folder = self.folder / "held-out"
        return open_links(folder) if folder.exists() else None

    @property
    def teachers(self) -> set[GoldSet]:
        """The gold sets that it learned from or was tuned on, itself or through its inputs."""
        exposures = self.lineage.exposures(self, follow=_passes_on_conventions)
        return {each.text for each in exposures if isinstance(each.text, GoldSet)}

    @property
    def has_model(self) -> bool:
        return (self.folder / "model").exists()

    def store_links(self, text: Bitext, links: Links) -> None:
        """Store the links of `text`: the corpus, then any gold sentences outside it."""
        links_of_corpus, joined = links.first_rows(self.corpus.pairs), np.arange(self.corpus.pairs, len(text))
        if len(joined):
            sides = (side.select(joined).compact() for side in (text.source, text.target))
            save_pairs(self.folder / "joined", Gold(Bitext(*sides), links.select(joined)))
        store.save(self.folder / "links", LINKS_KIND, {}, links_of_corpus.to_arrays())
        self.record.statistics = link_statistics(links_of_corpus, self.corpus.text.bitext)._asdict()
        self.record.version = store.product_version()


def _passes_on_conventions(user: Result, used: Input) -> bool:
    """A saved aligner that is taught anew forgets its earlier gold. A traced output only chose pairs."""
    taught_anew = isinstance(user, AlignmentSet) and user.record.taught and used.role == "model_of"
    return not taught_anew and used.use is not Use.TRACED
