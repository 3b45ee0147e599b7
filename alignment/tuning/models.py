"""Tuning runs: searches for an aligner's weights."""

from typing import Any

from django.db import models
from django.urls import reverse

from alignment.engine.tuning.result import TuningResult
from alignment.engine.tuning.settings import BEST, F_OBJECTIVE, TuneSettings
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField, ResultRecord


class TuningRecord(ResultRecord):
    settings: dict[str, bool | int | float | str] = {}
    system: dict[str, bool | int | float | str] | None = None  # for BLEU in a study: its system's settings
    stopped_early: bool = False


class TuningRun(Result):
    """A search for an aligner's weights."""

    uses = {"mert": Use.TUNED, "dev": Use.TUNED}
    bulky_fields = ("history", "weights")

    record = RecordField(TuningRecord)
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

    def input_uses(self) -> dict[str, Use]:
        """A run to BLEU only scores its links on the gold set."""
        return super().input_uses() | {"gold": Use.TUNED if self.objective == F_OBJECTIVE else Use.READ}

    @property
    def settings(self) -> TuneSettings:
        """A run from before there was a choice of rule took the best single evaluation."""
        return TuneSettings.pick({"choose": BEST, **self.record.settings})

    @property
    def result(self) -> TuningResult | None:
        """So far. There is none before the first evaluation."""
        return None if self.weights is None else TuningResult.model_validate(self.weights)

    @property
    def described(self) -> dict[str, Any]:
        """The record for its page, without the settings that do not bear on this run."""
        return self.shown_record | {"settings": self.settings.applicable()}

    @property
    def measure(self) -> str:
        return "F" if self.objective == F_OBJECTIVE else f"{self.objective} BLEU"
